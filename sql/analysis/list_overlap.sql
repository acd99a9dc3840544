-- How alike two lists are at the primary K. One row per ordered pair of named recommenders.
-- The baselines are among them; chance has the other yardstick.
-- @table
-- rbo: Rank-biased overlap with p = 0.9, which weighs the top of the lists most.
select
    similar_sets.a,
    similar_sets.b,
    similar_sets.k,
    similar_sets.jaccard,
    coalesce(rank_biased_overlap.rbo, 0) as rbo
from lineup_jaccard as similar_sets
semi join primary_metric using (k)
left join rank_biased_overlap
    on
        least(similar_sets.a, similar_sets.b) = rank_biased_overlap.a
        and greatest(similar_sets.a, similar_sets.b) = rank_biased_overlap.b
order by all
