-- A fold ranks its own cold items only. One row per fold and item.
select
    fold,
    item_code
from cold_items
semi join folds using (fold)
