-- The accuracy view, with the yardsticks too. One row per recommender and cutoff.
select
    recommender,
    k,
    avg(columns(* exclude (recommender, k, user_code, value)))
from user_metrics
group by recommender, k
