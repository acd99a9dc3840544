-- The pairs that a fold does not know. Validation lacks every test fold's, and its own.
-- One row per fold and pair.
-- @table
-- is_due: Whether the fold is scored on the pair.
select
    if(stage = 'test', fold, 0) as fold,
    user_code,
    item_code,
    stage = 'test' as is_due
from dealt_pairs
cross join stage
where stage != 'live'
union all
select
    0 as fold,
    user_code,
    item_code,
    true as is_due
from random_fifth
