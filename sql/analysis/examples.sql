-- Three users, picked by the seed and not by their results. One row per item shown.
-- @table
-- example: 1, 2 or 3.
-- recommender: Whose list the item is on; null for a sample of the user's training history.
-- hit: Whether the fold hid this item from this user.
with picked as (
    select
        row_number() over (order by user_code) as example,
        user_code,
        min(fold) as fold,
        arg_min(history, fold) as history
    from test_users
    group by user_code
    order by user_code
    limit 3
),

past as (
    select *
    from training
    where user_code <= (select max(user_code) from picked) -- spares a scan of all users
),

shown as (
    select
        recommender,
        fold,
        user_code,
        rank,
        item_code
    from top_lists
    union all
    select
        null as recommender,
        fold,
        user_code,
        row_number() over (partition by fold, user_code order by item_code) as rank,
        item_code
    from past
)

select
    example,
    user_id,
    picked.history,
    recommender,
    rank,
    item_id,
    held_out.item_code is not null as hit
from shown
inner join picked using (fold, user_code)
inner join users using (user_code)
inner join catalogue using (item_code)
left join held_out using (fold, user_code, item_code)
where rank <= 10
order by example, recommender, rank
