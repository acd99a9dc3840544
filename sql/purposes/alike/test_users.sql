-- Every item gets a list, with its code in the place of a user's. One row per item.
-- @private view
select
    fold,
    item_code as user_code
from live.split_items
