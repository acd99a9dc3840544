-- Going live, the catalogue may be recommended, less what is not yet released. One row per item.
-- @private view
with forthcoming as (
    select item_id
    from raw_items
    group by item_id
    having min(_released) > current_date
)

select
    0 as fold,
    item_code
from catalogue
anti join forthcoming using (item_id)
