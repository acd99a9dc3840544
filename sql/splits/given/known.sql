-- Given N: a fold knows all the feedback but its own hidden pairs. One row per fold and pair.
select
    folds.fold,
    feedback.*
from folds
cross join feedback
anti join held_out using (fold, user_code, item_code)
