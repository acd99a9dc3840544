-- Accuracy, averaged over all test users. One row per recommender and cutoff.
select
    recommender,
    k,
    avg(ap) as map,
    avg(ndcg) as ndcg,
    avg(precision) as precision,
    avg(recall) as recall,
    avg(hit_rate) as hit_rate
from user_accuracy
semi join recommenders using (recommender)
group by all
order by recommender, k
