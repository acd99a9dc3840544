-- The leaderboard for each question. One row per question and recommender.
-- There is a second question only where users take an item again within the test folds.
-- @table
-- is_primary: Whether the other relations, and tuning, are about this question.
-- place: 1 for the best.
-- hit_users: Users in 1,000 who get at least one hit.
-- beats_chance: Whether its precision is three standard errors above that of random lists.
-- behind_best: Whether it is significantly worse than the best.
-- spend_share: The share of the spend on hidden pairs that its lists caught.
with caught as (from spend semi join primary_metric using (k)),

answered as (
    select
        question,
        true as is_primary,
        test_users,
        leaderboard.* exclude (precision_high),
        caught.share as spend_share
    from leaderboard
    cross join verdict_figures
    left join caught using (recommender)
    union all
    select
        question,
        false as is_primary,
        test_users,
        leaderboard.* exclude (precision_high),
        caught.share as spend_share
    from other.leaderboard
    cross join other.verdict_figures
    left join other.spend as caught using (recommender)
)

select *
from answered
order by is_primary desc, place asc
