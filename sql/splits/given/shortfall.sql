-- Whom the split passes over for a short history, and what to try if it tests no one. One row.
-- @private view
with histories as (
    select
        count(*) as liked,
        bool_or(user_code in (select user_code from dealt_pairs)) as is_dealt
    from events
    where first_like
    group by user_code
)

select
    count(*) filter (not is_dealt) as too_short,
    format(
        'that takes hidden + min_train = {} items, and the longest history has {}. '
        || 'With hidden = 1 and min_train = 1 under [protocol], {:,} would',
        any_value(hidden + min_train), max(liked), count(*) filter (liked >= 2)
    ) as advice
from histories
cross join protocol
