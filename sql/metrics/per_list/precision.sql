-- Hits over K.
-- @metric Precision
select count(*) / k as precision
from hits_within
