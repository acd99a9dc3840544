-- Accuracy, averaged over all test users. One row per recommender and cutoff.
-- map: Mean average precision. An empty list scores 0.
-- ndcg: Mean normalised discounted cumulative gain.
-- precision: The mean of hits over K.
-- recall: The mean of hits over hidden items.
-- hit_rate: The share of lists with a hit.
select
    recommender,
    k,
    avg(ap) as map,
    avg(ndcg) as ndcg,
    avg(precision) as precision,
    avg(recall) as recall,
    avg(hit_rate) as hit_rate
from user_accuracy
group by all
order by recommender, k
