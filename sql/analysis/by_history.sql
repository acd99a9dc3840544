-- The primary metric by length of history. One row per named recommender and quarter of the users.
-- Users with equal histories stay together, so there may be fewer than four groups.
-- @table
-- shortest: The group's shortest training history.
-- longest: Its longest.
with histories as (
    select
        user_code,
        round(avg(history))::integer as items
    from test_users
    group by all
),

grouped as (
    select
        *,
        least(3, floor(4 * percent_rank() over (order by items))) as quarter
    from histories
)

select
    recommender,
    min(items) as shortest,
    max(items) as longest,
    count(*) as test_users,
    avg(value) as value
from user_scores
inner join grouped using (user_code)
semi join leaderboard using (recommender)
group by recommender, quarter
order by recommender, shortest
