-- Windows that end with the data do not end with a few rows that came long after the rest.
-- @error on windows
with last_window as (select max(ends) as last_end from windows),

periods as (
    select
        (last_end::date - 1 - time::date) // window_days as windows_back,
        count(*) as rows_in,
        count(distinct user_id) as users,
        min(format('{} (user {}, item {})', time::date, to_json(user_id), to_json(item_id)), 3)
            as examples
    from usable_rows
    cross join last_window
    cross join protocol
    where dates is null
    group by all
),

usual as (
    select median(rows_in) as usual_rows from periods
    where windows_back > 0
)

select
    format(
        'the last test window has only {:,} of the usual {:,.0f} rows: {}. If those dates are '
        || 'wrong, mend them or filter them with interactions.where; if not, set protocol.dates',
        rows_in, usual_rows, array_to_string(examples, ', ')
    ) as problem
from periods
cross join usual
where windows_back = 0 and users <= 10 and rows_in < usual_rows / 20
