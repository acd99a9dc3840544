-- The one fold is scored on each user's rows from their cut on. One row per event.
select
    0 as fold,
    events.*
from events
inner join cuts using (user_code)
where
    { 'time': time, 'ordinal': ordinal } >= unknown_from
    and (due_until is null or { 'time': time, 'ordinal': ordinal } < due_until)
