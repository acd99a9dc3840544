-- The study's recommenders, ablation variants included. One row per recommender.
select * exclude (asked)
from lineup
where asked
order by position
