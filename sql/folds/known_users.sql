-- The users of whom a fold knows anything. One row per fold and user.
-- @private table
select
    fold,
    user_code,
    count(*) filter (first_like) as history
from known_events
group by all
