-- The relation coverage, as means over seeds. One row per study, recommender and cutoff.
-- @table
select
    study,
    recommender,
    k,
    avg(columns(* exclude (seed, study, recommender, k)))
from coverage
group by study, recommender, k
order by study, recommender, k
