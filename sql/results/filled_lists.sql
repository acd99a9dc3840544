-- The lists at the largest cutoff, with short ones filled from the fallback's items.
-- One row per recommender, fold, user and rank.
-- @private view
with longest as (
    select max(k) as k from cutoffs
),

own as (
    select own_lists.*
    from own_lists
    semi join test_users using (fold, user_code)
    where rank <= (select k from longest)
),

short as (
    select
        recommender,
        fold,
        user_code,
        count(own.rank) as length
    from lineup
    cross join test_users
    left join own using (recommender, fold, user_code)
    group by all
    having length < (select k from longest)
),

barred as (
    select
        fold,
        user_code,
        count(*) as items
    from excluded
    semi join short using (fold, user_code)
    group by all
),

-- This far down, the fallback has enough items that are neither listed nor excluded.
places as (
    select
        short.*,
        unnest(generate_series(1, least(k + coalesce(items, 0), (select count(*) from catalogue))))
            as place
    from short
    left join barred using (fold, user_code)
    cross join longest
),

spare as (
    select
        recommender,
        fold,
        user_code,
        length + row_number() over (partition by recommender, fold, user_code order by place)
            as rank,
        item_code
    from places
    inner join fallback_items using (fold, place)
    anti join excluded using (fold, user_code, item_code)
    anti join own using (recommender, fold, user_code, item_code)
)

select
    *,
    false as fallback
from own
union all by name
select
    *,
    true as fallback
from spare
where rank <= (select k from longest)
