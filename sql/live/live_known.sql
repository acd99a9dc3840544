-- Going live, nothing is hidden. One row per pair.
-- @private view
select
    0 as fold,
    user_code,
    item_code,
    positive
from feedback
