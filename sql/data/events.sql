-- The usable input rows. One row for each.
-- @private view
select * exclude (unusable)
from input_rows
where unusable is null
