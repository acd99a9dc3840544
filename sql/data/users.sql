-- Users and their codes, in a seeded order. One row per user.
-- @table
with active as (
    select distinct user_id
    from usable_rows
)

select
    (row_number() over shuffled - 1)::integer as user_code,
    user_id
from active
cross join protocol
window shuffled as (order by md5_number_lower(concat_ws('/', seed, 'user', user_id)), user_id)
