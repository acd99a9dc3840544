-- The events that no test fold hides. One row per event.
-- @private view
select *
from events
anti join dealt_pairs using (user_code, item_code)
