-- The items that can be recommended, and their codes. One row per item.
-- Codes follow a seeded hash of the id, so ties owe nothing to id order or row order.
-- @table
with listed as (
    select events.item_id
    from events
    cross join protocol
    -- Under time, a later positive must not decide whether a disliked item is a candidate.
    where events.positive or (protocol.split = 'time' and protocol.catalogue = 'all')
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
