-- When each list began to count. One row per user and publication.
-- An event that a publication had read came before it, whatever the event's time says.
-- @private view
-- side: The user's side, or the one that has first place in their interleaved list.
select
    user_id,
    side,
    greatest(published_at, known_until) as since,
    max(look) as look
from served
where rank = 1
group by all
