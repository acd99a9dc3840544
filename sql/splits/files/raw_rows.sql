-- The rows of the training file and of the test file. One row per input row.
-- @private view
select
    *,
    false as in_test
from raw_interactions
union all by name
select
    *,
    true as in_test
from raw_test
