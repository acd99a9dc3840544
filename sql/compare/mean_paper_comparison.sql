-- Our means over seeds, beside the published figures.
-- One row per study, recommender, measure and K.
-- @table
select
    study,
    recommender,
    content,
    measure,
    k,
    avg(columns(* exclude (seed, study, recommender, content, measure, k)))
from paper_comparison
group by study, recommender, content, measure, k
order by study, recommender, content, measure, k
