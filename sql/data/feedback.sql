-- Binary feedback, low ratings included. One row per user and catalogue item that they touched.
-- Repeated rows merge into one pair, dated by the first, and positive if any of them is.
-- A pair that is in both files of the files split belongs to training.
-- @table
-- in_test: Whether only the test file of the files split has the pair.
-- first_at: The time of the pair's first row.
-- liked_at: The time of its first positive row.
with merged as (
    select
        users.user_code,
        catalogue.item_code,
        coalesce(bool_or(events.positive) filter (not events.in_test), bool_or(events.positive))
            as positive,
        bool_and(events.in_test) as in_test,
        min(events.time) as first_at,
        min(events.time) filter (events.positive) as liked_at
    from events
    inner join users using (user_id)
    inner join catalogue using (item_id)
    group by all
)

select *
from merged
where positive or not in_test
order by user_code, item_code
