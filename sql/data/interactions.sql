-- The paper's activities. One row per user and item with positive feedback.
select
    users.user_id,
    catalogue.item_id
from events
inner join users using (user_code)
inner join catalogue using (item_code)
where events.first_like
