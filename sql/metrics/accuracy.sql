-- Accuracy, averaged over all test users. One row per recommender and cutoff.
select *
from lineup_accuracy
semi join recommenders using (recommender)
order by recommender, k
