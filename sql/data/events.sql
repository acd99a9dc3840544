-- The usable input rows. One row per row that has both ids.
-- @private view
select
    raw_interactions.user_id,
    raw_interactions.item_id,
    coalesce(raw_interactions.rating >= protocol.min_rating, protocol.min_rating is null)
        as positive
from raw_interactions
cross join protocol
where raw_interactions.user_id is not null and raw_interactions.item_id is not null
