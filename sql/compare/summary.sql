-- Every metric over the seeds. One row per study, recommender, metric and cutoff.
-- @table
-- metric: A column of accuracy or of coverage.
-- lowest: The lowest of the seeds' figures.
-- highest: The highest.
with figures as (
    select *
    from lineup_accuracy
    inner join lineup_coverage using (study, seed, recommender, k)
),

one_a_row as (
    unpivot figures on columns(* exclude (study, seed, recommender, k)) into name metric value value
)

select
    study,
    recommender,
    metric,
    k,
    avg(value) as mean,
    stddev_samp(value) as sd,
    min(value) as lowest,
    max(value) as highest,
    count(*) as seeds
from one_a_row
group by all
order by all
