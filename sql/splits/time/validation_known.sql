-- The validation fold knows what came before its window. One row per pair.
-- @private view
select * replace (0 as fold)
from window_known
where window_known.fold = -1
