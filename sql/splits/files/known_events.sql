-- The one fold knows the files before its own: training, then validation. One row per event.
select
    0 as fold,
    events.*
from events
anti join withheld using (user_code, item_code)
cross join stage
where part < list_position(['validation', 'test', 'live'], stage)
