-- The interactions in codes, low ratings included. One row per usable input row.
-- A fold knows a pair's rows up to some point, so the first_ columns find each pair once in it.
-- @table
-- item_code: The item's code; see catalogue. Null for an item outside it, which nobody liked.
with coded as (
    select
        user_code,
        item_code,
        part,
        time,
        ordinal,
        rating,
        coalesce(weight, 1)::float as weight,
        value,
        positive,
        positive and listable and coalesce(usable_rows.target, true) as target
    from usable_rows
    inner join users using (user_id)
    left join catalogue using (item_id)
)

select
    *,
    row_number() over so_far = 1 as first_row,
    positive and sum(positive::tinyint) over so_far = 1 as first_like,
    target and sum(target::tinyint) over so_far = 1 as first_target
from coded
window so_far as (
    partition by user_code, item_code
    order by part, time, ordinal, rating, weight, value, target
    rows unbounded preceding
)
