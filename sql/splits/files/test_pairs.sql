-- The user's own split: one fold, which hides the test file. One row per pair.
-- @table
select
    0 as fold,
    user_code,
    item_code,
    count(*) filter (not in_test) over (partition by user_code) as history
from feedback
where positive
qualify in_test
