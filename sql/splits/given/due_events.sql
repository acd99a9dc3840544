-- A fold is scored on the events of its own withheld pairs. One row per fold and event.
select
    withheld.fold,
    events.*
from withheld
inner join events using (user_code, item_code)
where is_due
