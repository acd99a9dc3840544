-- Whom the split passes over for a short history, and what to try if it tests no one. One row.
-- @private view
select
    0 as too_short,
    format(
        'none has both a new item in a test window and an earlier one. The data runs '
        || 'from {} to {}; change dates or window_days, or use split = "last"',
        min(time)::date, max(time)::date
    ) as advice
from events
where positive
