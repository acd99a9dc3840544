-- What each fold knows: all the feedback but its own test pairs. One row per fold and pair.
select
    folds.fold,
    feedback.user_code,
    feedback.item_code,
    feedback.positive
from folds
cross join feedback
anti join test_pairs using (fold, user_code, item_code)
