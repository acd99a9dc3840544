-- What each fold may recommend: the whole catalogue. One row per fold and item.
select
    folds.fold,
    catalogue.item_code
from folds
cross join catalogue
