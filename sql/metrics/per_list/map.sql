-- Average precision: the sum of the precision at each hit, over min(K, hidden items).
-- @metric MAP
select sum(nth / rank) / least(k, hidden) as map
from hits_within
