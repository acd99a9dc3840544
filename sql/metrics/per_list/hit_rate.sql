-- 1 for a list with a hit.
-- @metric Hit rate
select sign(count(*)) as hit_rate
from hits_within
