-- Test users have their lists already, and newcomers get the fallback's, as they would live.
-- That leaves those with a short history. One row per fold and user.
-- @private view
select
    fold,
    user_code
from test_users
anti join main.test_users as tested using (fold, user_code)
semi join known_users using (fold, user_code)
