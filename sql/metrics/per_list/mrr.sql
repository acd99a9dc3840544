-- Reciprocal rank: 1 over the rank of the first hit.
-- @metric MRR
select 1 / min(rank) as mrr
from hits_within
