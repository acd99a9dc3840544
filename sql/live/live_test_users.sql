-- Going live, every user gets a list. One row per user.
-- @private view
select
    0 as fold,
    user_code
from users
