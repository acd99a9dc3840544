-- A fold knows no event of its cold items, not even a low rating, and validation none of any
-- fold's. One row per fold and event.
with withheld as (
    select
        if(stage = 'test', fold, 0) as fold,
        item_code
    from cold_items
    cross join stage
    where stage != 'live'
)

select
    split_folds.fold,
    events.*
from split_folds
cross join events
anti join withheld using (fold, item_code)
