-- What a split experiment compares. One row.
-- @private view
-- has_value: Whether any event that counts has a value. Otherwise each counts as 1.
select count(value) > 0 as has_value
from counted_events
