-- Two dozen users, picked by the seed and not by their results. One row per item shown.
-- example: From 1 to 24.
-- recommender: Whose list the item is on; null for the latest ten items of the user's history.
-- hit: Whether the fold hid this item from this user.
with picked as (
    select distinct user_code
    from test_users
    order by user_code
    limit 24
)

select
    dense_rank() over (order by user_code) as example,
    user_id,
    history,
    recommender,
    rank,
    item_id,
    hit,
    title,
    user_code
from examples_of((select list(user_code) from picked))
inner join test_users using (fold, user_code)
inner join users using (user_code)
where part != 'hidden' and rank <= 10
order by example, recommender, rank
