-- A fold hides every positive of its cold items. One row per fold and pair.
-- @table
with positives as (
    select
        user_code,
        item_code,
        count(*) over (partition by user_code) as items
    from feedback
    where positive
)

select
    fold,
    user_code,
    item_code,
    items - count(*) over (partition by fold, user_code) as history
from positives
inner join cold_items using (item_code)
where fold is not null
