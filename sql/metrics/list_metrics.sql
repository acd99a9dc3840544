-- Every metric of every list that was due. A list with no hit scores 0.
-- One row per recommender, cutoff, fold and test user.
-- @private view
with due as (
    select
        recommender,
        k,
        fold,
        user_code
    from lineup
    cross join cutoffs
    cross join test_users
    where k <= coalesce(max_k, k)
)

select
    due.*,
    coalesce(columns(hit_metrics.* exclude (recommender, k, fold, user_code)), 0)
from due
left join hit_metrics using (recommender, k, fold, user_code)
