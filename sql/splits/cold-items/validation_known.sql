-- The validation fold knows no feedback on any fold's cold items. One row per pair.
-- @private view
select
    0 as fold,
    user_code,
    item_code,
    positive
from feedback
anti join cold_items using (item_code)
