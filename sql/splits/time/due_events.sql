-- A fold is scored on its window. One row per fold and event.
select
    split_folds.fold,
    events.*
from split_folds
inner join events on split_folds.starts <= events.time and split_folds.ends > events.time
