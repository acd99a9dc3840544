-- How high each item got in any list. One row per recommender, fold and listed item.
-- @private table
-- rank: The item's best place in any of the fold's lists.
select
    recommender,
    fold,
    item_code,
    min(rank) as rank
from lists
group by all
