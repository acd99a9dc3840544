-- The validation fold may recommend what existed before its window. One row per item.
-- @private view
select * replace (0 as fold)
from window_items
where window_items.fold = -1
