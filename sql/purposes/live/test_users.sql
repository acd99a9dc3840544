-- Going live, every user gets a list. One row per user.
-- @private view
select *
from known_users
