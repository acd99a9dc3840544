-- The validation fold hides the window before the first test date. One row per pair.
-- @private table
select * exclude (fold)
from window_pairs
where fold = -1
