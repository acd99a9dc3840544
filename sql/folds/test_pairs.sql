-- All that a fold could be scored on. One row per fold and pair.
-- @table
-- is_repeat: Whether the fold knows an earlier row of the pair, of whatever kind.
with due as (
    select
        fold,
        user_code,
        item_code,
        not bool_or(first_row) as is_repeat,
        round(fsum(value) filter (target), 6) as net
    from due_events
    group by all
    having bool_or(target)
)

select
    fold,
    user_code,
    item_code,
    coalesce(history, 0) as history,
    is_repeat,
    if(net < 0, 0, net) as spend
from due
left join known_users using (fold, user_code)
