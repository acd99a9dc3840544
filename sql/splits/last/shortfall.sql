-- Whom the split passes over for a short history, and what to try if it tests no one. One row.
-- @private view
select
    count(distinct user_code) as too_short,
    'none has a liked item before their last. If rows share a time, name a column that orders '
    || 'them as interactions.order, or use split = "given"' as advice
from events
anti join cuts using (user_code)
where positive
