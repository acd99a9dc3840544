-- A fold may recommend what existed before its window. One row per fold and item.
select *
from window_items
semi join folds using (fold)
