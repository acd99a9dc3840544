-- What each fold may recommend. Going live, that is not what has yet to be released.
-- One row per fold and item.
-- @table
with forthcoming as (
    select item_id
    from raw_items
    group by item_id
    having min(_released) > (select today from stage)
)

select
    fold,
    item_code
from split_items
inner join catalogue using (item_code)
anti join forthcoming using (item_id)
where is_candidate and listable
