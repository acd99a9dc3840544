-- The users for whom the recommenders make a list. One row per fold and user.
-- @private view
select
    fold,
    user_code
from test_users
