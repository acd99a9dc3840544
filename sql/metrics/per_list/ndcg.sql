-- The sum of 1 / log2(rank + 1) over the hits, over the most that it could be.
-- @metric nDCG
select sum(1 / log2(rank + 1)) / any_value(ideal_gain) as ndcg
from hits_within
