-- What is kept of a publication's lists. One row per user and rank.
-- @private view
-- known_until: The time of the user's latest event that the lists were made from.
with known as (
    select
        user_id,
        max(time) as known_until
    from input_rows
    where unusable is null
    group by user_id
)

select
    user_id,
    rank,
    item_id,
    side,
    fallback,
    known_until
from live_lists
inner join known using (user_id)
order by rank, user_id
