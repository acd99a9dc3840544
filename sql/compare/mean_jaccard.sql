-- The relation jaccard, as means over seeds. One row per study, ordered pair and cutoff.
-- @table
select
    study,
    a,
    b,
    k,
    avg(columns(* exclude (seed, study, a, b, k)))
from jaccard
group by study, a, b, k
order by study, a, b, k
