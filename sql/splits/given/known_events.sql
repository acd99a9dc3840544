-- A fold knows every event but those of its withheld pairs. One row per fold and event.
select
    split_folds.fold,
    events.*
from split_folds
cross join events
anti join withheld using (fold, user_code, item_code)
