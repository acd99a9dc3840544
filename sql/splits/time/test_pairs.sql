-- A fold hides the new positives of its window. One row per fold and pair.
-- @table
with histories as (
    select
        fold,
        user_code,
        count(*) as items
    from window_known
    where positive
    group by all
)

select
    fold,
    user_code,
    item_code,
    coalesce(items, 0) as history
from window_pairs
left join histories using (fold, user_code)
where fold >= 0
