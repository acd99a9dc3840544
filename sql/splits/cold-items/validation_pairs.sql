-- The validation fold hides every positive of its own cold items. One row per pair.
-- @private table
select
    user_code,
    item_code
from feedback
semi join validation_candidates using (item_code)
where positive
