-- The leaderboards' recommenders, by their means. One row per study, measure and recommender.
-- @table
-- place: 1 for the best. Equal means share a place, and the next mean takes the next place.
-- strongest_other: The best of the rest.
with ranked as (
    select
        study,
        metric,
        k,
        measure,
        recommender,
        family,
        position,
        mean,
        sd,
        dense_rank() over (partition by study, metric, k order by round(mean, 12) desc) as place
    from summary
    inner join measures using (study, metric, k)
    inner join lineup using (study, recommender)
    where compared
)

select
    *,
    first(recommender order by place, position) over the_rest as strongest_other
from ranked
window
    the_rest as (
        partition by study, metric, k
        rows between unbounded preceding and unbounded following exclude current row
    )
order by study, metric, k, place, position
