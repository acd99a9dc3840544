-- User and catalogue coverage. One row per recommender and cutoff.
select *
from lineup_coverage
semi join recommenders using (recommender)
order by recommender, k
