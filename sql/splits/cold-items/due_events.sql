-- A fold is scored on the events of its cold items. One row per fold and event.
select
    split_items.fold,
    events.*
from split_items
inner join events using (item_code)
semi join stage on stage != 'live'
where is_candidate
