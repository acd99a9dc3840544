-- "More like this" for every item, made from all the data. One row per item and rank.
-- @table
-- similar_id: The id of the item to show beside it.
-- fallback: Whether that is from trending, or with no times the bestsellers, to fill the list.
select
    shown.item_id,
    rank::integer as rank,
    beside.item_id as similar_id,
    score,
    fallback,
    recommender
from alike.filled_lists as lists
inner join catalogue as shown on lists.user_code = shown.item_code
inner join catalogue as beside on lists.item_code = beside.item_code
order by shown.item_id, rank
