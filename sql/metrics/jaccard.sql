-- How alike two named recommenders' lists are. One row per ordered pair and cutoff.
select *
from lineup_jaccard
where a in (select recommender from recommenders) and b in (select recommender from recommenders)
order by a, b, k
