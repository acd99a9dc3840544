-- Windows that end with the data do not end with a few rows that came long after the rest.
-- @error on windows
with last_window as (select max(ends) as last_end from windows),

periods as (
    select
        (last_end::date - 1 - time::date) // window_days as windows_back,
        count(*) as rows_in,
        min(time) as since
    from usable_rows
    cross join last_window
    cross join protocol
    where dates is null
    group by all
),

sparse_last as (
    select
        arg_min(rows_in, windows_back) as last_rows,
        max(since) as last_since,
        median(rows_in) filter (windows_back > 0) as usual_rows
    from periods
    having last_rows < usual_rows / 20
)

select
    format(
        'the last test window has only {:,} of the usual {:,} rows: {}. If those dates are '
        || 'wrong, mend them or filter them with interactions.where; if not, set protocol.dates',
        last_rows, usual_rows::bigint,
        array_to_string(
            min(format('{} (user {}, item {})', time::date, to_json(user_id), to_json(item_id)), 3),
            ', '
        )
    ) as problem
from sparse_last
inner join usable_rows on last_since <= time
group by last_rows, usual_rows
having count(distinct user_id) <= 10
