-- Every list, in codes. One row per recommender, fold, user and rank.
select *
from own_lists
