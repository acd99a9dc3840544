-- The validation fold ranks its own cold items only. One row per item.
-- @private view
select
    0 as fold,
    item_code
from cold_items
where cold_items.fold is null
