-- What the verdict is made from: the primary metric. One row per recommender and test user.
-- @table
select
    recommender,
    user_code,
    case metric
        when 'map' then ap
        when 'ndcg' then ndcg
        when 'precision' then precision
        when 'recall' then recall
        else hit_rate
    end as value,
    precision,
    hit_rate
from user_accuracy
inner join primary_metric using (k)
