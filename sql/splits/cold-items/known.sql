-- A fold knows no feedback on its cold items, not even a low rating. One row per fold and pair.
select
    folds.fold,
    feedback.user_code,
    feedback.item_code,
    feedback.positive
from folds
cross join feedback
anti join cold_items using (fold, item_code)
