-- What the validation fold knows: no test pair of any fold, and none of its own. One row per pair.
-- @private view
select
    0 as fold,
    user_code,
    item_code,
    positive
from feedback
anti join test_pairs using (user_code, item_code)
anti join validation_pairs using (user_code, item_code)
