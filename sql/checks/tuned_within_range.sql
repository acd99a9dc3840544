-- No tuned setting is at an end of the range that was searched.
-- @warning on trials
select
    format(
        '{}''s best {} is at the edge of its range, so a wider one may do better',
        recommender, array_to_string(at_edge, ' and ')
    ) as problem
from trials
semi join recommenders using (recommender)
where best and len(at_edge) > 0
