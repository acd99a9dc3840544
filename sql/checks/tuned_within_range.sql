-- No tuned setting is at an end of the range that was searched.
-- @warning on trials
select
    format(
        '{}''s best {} {} at the edge of the range, so a wider one may do better',
        recommender, array_to_string(at_edge, ' and '), if(len(at_edge) > 1, 'are', 'is')
    ) as problem
from trials
semi join recommenders using (recommender)
where best and len(at_edge) > 0
