-- No handful of rows lies far after all the others, where it would drag the test windows with it.
-- A pause in trading differs in that many users come back, and within a few years.
-- @error on events
with dated as not materialized (
    select
        user_id,
        item_id,
        time::date as day
    from raw_interactions
    semi join protocol on ordered_by = 'time'
    where selected is not false and user_id is not null and item_id is not null and time is not null
),

days as (
    select
        day,
        day - lag(day) over (order by day) as gap,
        sum(count(*)) over (order by day desc) as rows_since,
        sum(count(*)) over () as all_rows
    from dated
    group by day
),

-- Silences that are long beside those just before them, and that few rows follow.
silences as (
    select
        *,
        quantile_disc(gap, 0.75) over (order by day rows between 30 preceding and 1 preceding)
            as usual_gap
    from days
    qualify gap > greatest(60, 10 * usual_gap) and rows_since <= all_rows / 20
),

suspects as (
    select
        silences.day,
        silences.gap
    from silences
    inner join dated on silences.day <= dated.day
    group by silences.day, silences.gap, silences.all_rows
    having
        silences.gap > 5 * 365
        or count(distinct dated.user_id) <= greatest(5, silences.all_rows / 10000)
),

cut as (
    select
        min(day) as first_stray,
        arg_min(day - gap::integer, day) as last_usual
    from suspects
),

strays as (
    select
        last_usual,
        count(*) as stray_rows,
        list(distinct day order by day) as stray_days,
        min(format('{} (user {}, item {})', day, to_json(user_id), to_json(item_id)), 5) as examples
    from dated
    inner join cut on day >= first_stray
    group by last_usual
)

select
    format(
        '{:,} {} dated long after all the others, which end on {}: {}{}. Mend the data, or add '
        || 'this to interactions.where, with your time column for TIME: TIME::date not in (''{}'')',
        stray_rows, if(stray_rows = 1, 'row is', 'rows are'), last_usual,
        array_to_string(examples, ', '), if(stray_rows > 5, ' and more', ''),
        array_to_string(stray_days[:20], ''', ''')
    ) as problem,
    stray_rows,
    stray_days,
    examples
from strays
