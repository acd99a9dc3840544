-- The input rows that can be used. One row for each.
-- @private view
select * exclude (unusable)
from input_rows
anti join outside_core as users_removed using (user_id)
anti join outside_core as items_removed using (item_id)
where unusable is null
