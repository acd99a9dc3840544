-- Hits over hidden items.
-- @metric Recall
select count(*) / hidden as recall
from hits_within
