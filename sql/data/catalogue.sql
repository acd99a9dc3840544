-- The items that can be recommended, and their codes. One row per item.
-- Codes follow a seeded hash of the id, so ties owe nothing to id order or row order.
-- @table
with listed as (
    select item_id
    from events
    where positive
    union
    select raw_items.item_id
    from raw_items
    cross join protocol
    where protocol.catalogue = 'all' and raw_items.item_id is not null
)

select
    (row_number() over shuffled - 1)::integer as item_code,
    item_id
from listed
cross join protocol
window shuffled as (order by md5_number_lower(concat_ws('/', seed, 'item', item_id)), item_id)
