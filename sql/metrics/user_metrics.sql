-- Each user's metrics, averaged over their folds. One row per recommender, cutoff and test user.
-- @table
select
    recommender,
    k,
    user_code,
    avg(columns(* exclude (recommender, k, fold, user_code)))
from list_metrics
group by recommender, k, user_code
