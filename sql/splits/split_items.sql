-- The items that a fold knows of: the whole catalogue. One row per fold and item.
select
    fold,
    item_code,
    true as is_candidate
from split_folds
cross join catalogue
