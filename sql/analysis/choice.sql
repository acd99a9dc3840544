-- What to build, and what it is held against. One row.
-- @table
-- best: The first on the leaderboard.
-- best_simpler: The best of those that are simpler than the choice. It is clearly behind the best.
-- best_personal: The best that is no baseline.
-- yardstick: The strongest baseline.
with ranked as (
    select
        leaderboard.*,
        effort
    from leaderboard
    inner join lineup using (recommender)
),

chosen as (
    select
        recommender as choice,
        effort as chosen_effort
    from ranked
    where not behind_best
    order by value = 0, effort, place -- what never had a hit is no choice, however few the users
    limit 1
)

select
    any_value(choice) as choice,
    arg_min(recommender, place) as best,
    arg_min(recommender, place) filter (effort < chosen_effort and behind_best) as best_simpler,
    arg_min(recommender, place) filter (family != 'baseline') as best_personal,
    arg_min(recommender, place) filter (family = 'baseline') as yardstick
from ranked
cross join chosen
