-- Hits that are not among the most popular fifth of the items, over hidden items.
-- @metric Tail recall
select count(*) filter (band != 'head') / hidden
from hits_within
inner join item_bands using (fold, item_code)
