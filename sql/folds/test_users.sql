-- Who gets a list. One row per fold and user with hidden items.
-- @table
-- hidden: The user's hidden items in this fold.
select
    fold,
    user_code,
    count(*)::integer as hidden,
    any_value(history) as history
from held_out
group by all
order by fold, user_code
