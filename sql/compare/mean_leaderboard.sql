-- The leaderboard, as means over seeds. One row per study and recommender.
-- @table
-- low: The mean of the lower ends of the seeds' 95% intervals. More seeds do not narrow it.
-- high: The same for the upper ends.
-- chosen: The seeds whose verdict says to build it.
with means as (
    select
        study,
        recommender,
        family,
        avg(value) as value,
        avg(leaderboard.low) as low,
        avg(leaderboard.high) as high,
        avg(place) as mean_place,
        countif(choice = recommender)::integer as chosen
    from leaderboard
    inner join verdict using (study, seed)
    group by all
)

select
    * exclude (mean_place),
    row_number() over (
        partition by study order by round(value, 12) desc, mean_place asc, recommender asc
    ) as place
from means
order by study, place
