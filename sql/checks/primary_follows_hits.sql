-- A study's own primary metric does not favour the recommenders with fewer hits.
-- @warning on leaderboard
select
    format(
        '{} is higher for the recommenders with fewer hits, and tuning and the verdict take '
        || 'higher as better. If lower is better, reverse the metric, as in 1 - x',
        measure
    ) as problem
from leaderboard
cross join primary_metric
where metric not in ('map', 'ndcg', 'precision', 'recall', 'hit_rate', 'mrr')
group by measure
having corr(value, precision) < 0
