-- The rows of the interactions. One row per input row.
-- @private view
select
    *,
    false as in_test
from raw_interactions
