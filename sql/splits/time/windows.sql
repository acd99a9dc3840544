-- The test windows: from the study's dates, or else back to back up to the data's last day.
-- One row per window. Validation's ends where the first test window starts.
-- @table
-- fold: The test fold; -1 for validation.
-- starts: The first instant of the window, in UTC. The fold knows only what came before it.
-- ends: The first instant after the window.
with last_day as (
    select max(time)::date as last_date from usable_rows
),

chosen as (
    select
        window_days,
        coalesce(dates, list_transform(
            range(folds, 0, -1), lambda n: last_date + 1 - n::integer * window_days
        )) as days
    from protocol
    cross join last_day
),

numbered as (
    select
        window_days,
        unnest(range(-1, len(days)))::integer as fold,
        unnest(list_prepend(days[1] - window_days, days))::timestamp as starts
    from chosen
)

select
    fold,
    starts,
    starts + to_days(window_days) as ends
from numbered
