-- Binary feedback, low ratings included. One row per user and catalogue item that they touched.
-- Repeated rows are merged; the pair is positive if any of them is.
-- @table
select
    users.user_code,
    catalogue.item_code,
    bool_or(events.positive) as positive
from events
inner join users using (user_id)
inner join catalogue using (item_id)
group by all
order by users.user_code, catalogue.item_code
