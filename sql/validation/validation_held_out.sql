-- The pairs that tuning and hybrids learn from. One row per pair.
-- More than 10,000 users would slow the search without changing its choice much.
-- @table
with histories as (
    select
        user_code,
        count(*) as history
    from validation_known
    semi join validation_pairs using (user_code)
    where positive
    group by all
    order by user_code -- a seeded order
    limit 10000
)

select
    0 as fold,
    user_code,
    item_code,
    history
from validation_pairs
inner join histories using (user_code)
order by all
