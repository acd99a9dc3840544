-- The one fold knows each user's rows before their cut. One row per event.
select
    0 as fold,
    events.*
from events
left join cuts using (user_code)
where unknown_from is null or { 'time': time, 'ordinal': ordinal } < unknown_from
