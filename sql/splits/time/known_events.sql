-- A fold knows what came before its window. One row per fold and event.
select
    split_folds.fold,
    events.*
from split_folds
inner join events on split_folds.starts > events.time
