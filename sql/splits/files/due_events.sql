-- The one fold is scored on its own file. One row per event.
select
    0 as fold,
    events.*
from events
cross join stage
where part = list_position(['validation', 'test', 'live'], stage)
union all
select
    0 as fold,
    events.*
from events
semi join withheld using (user_code, item_code)
where part = 0
