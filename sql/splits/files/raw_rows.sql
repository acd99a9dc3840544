-- The rows of the training, validation and test files. One row per input row.
-- @private view
select
    *,
    0::tinyint as part
from raw_interactions
union all by name
select
    *,
    1::tinyint as part
from raw_validation
union all by name
select
    *,
    2::tinyint as part
from raw_test
