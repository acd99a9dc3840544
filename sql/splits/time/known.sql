-- A fold knows what came before its window. One row per fold and pair.
select *
from window_known
semi join folds using (fold)
