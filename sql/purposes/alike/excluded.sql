-- An item is kept off its own list. One row per item.
-- @private view
select
    fold,
    user_code,
    user_code as item_code
from test_users
