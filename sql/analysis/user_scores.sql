-- What the verdict is made from: the primary metric. One row per recommender and test user.
-- @table
select
    recommender,
    user_code,
    value,
    precision,
    hit_rate
from user_metrics
semi join primary_metric using (k)
