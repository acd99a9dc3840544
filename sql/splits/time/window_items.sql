-- The items that had been seen, or released, when a window started. One row per window and item.
-- With catalogue = "interacted" only an earlier positive counts, as later ones made the catalogue.
-- @table
with sightings as (
    select
        item_id,
        min(time) + interval 1 microsecond as since
    from events
    cross join protocol
    where positive or catalogue = 'all'
    group by item_id
    union all
    select
        item_id,
        _released as since
    from raw_items
    cross join protocol
    where catalogue = 'all'
)

select distinct
    windows.fold,
    catalogue.item_code
from sightings
inner join catalogue using (item_id)
inner join windows on sightings.since <= windows.starts
