-- The rows of the interactions. One row per input row.
-- @private view
select
    *,
    0::tinyint as part
from raw_interactions
