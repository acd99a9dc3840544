-- The split's folds: as many as the protocol asks for to test on, else one. One row per fold.
-- @table
select
    unnest(range(if(stage = 'test', coalesce(folds, 1), 1)))::integer as fold,
    null::timestamp as starts,
    null::timestamp as ends
from protocol
cross join stage
