-- Given N: a test user's fold hides N of their items. One row per fold and pair.
-- Hashes of the ids decide both, so new data leaves most of the split in place.
-- @private table
with histories as (
    select
        user_code,
        count(*) filter (first_like) as liked,
        count(*) filter (first_target) as targets
    from events
    group by all
),

dealt as (
    select
        user_code,
        user_id,
        (md5_number_lower(concat_ws('/', seed, 'fold', user_id)) % folds::ubigint)::integer as fold
    from histories
    inner join users using (user_code)
    cross join protocol
    where liked >= hidden + min_train and targets >= hidden
)

select
    fold,
    user_code,
    item_code
from dealt
inner join events using (user_code)
inner join catalogue using (item_code)
cross join protocol
where first_target
qualify row_number() over (
    partition by user_code
    order by md5_number_lower(concat_ws('/', seed, 'pair', user_id, item_id)), item_code
) <= hidden
