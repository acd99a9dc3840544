-- The items, and their codes. One row per item.
-- Codes follow a seeded hash of the id, so ties owe nothing to id order or row order.
-- @table
-- listable: Whether items.where lets the item be recommended.
with unsold as (
    select
        follows_calendar,
        catalogue = 'all' and coalesce(core, 1) = 1 as are_included
    from protocol
),

listed as (
    select item_id
    from usable_rows
    cross join unsold
    -- A later positive must not decide whether a disliked item is a candidate.
    where positive or (follows_calendar and are_included)
    union
    select item_id
    from raw_items
    cross join unsold
    where are_included and item_id is not null
),

filtered as (
    select count(_listable) > 0 as has_filter
    from raw_items
),

wanted as (
    select distinct item_id
    from raw_items
    where _listable
)

select
    (row_number() over shuffled - 1)::integer as item_code,
    item_id,
    not has_filter or wanted.item_id is not null as listable
from listed
left join wanted using (item_id)
cross join filtered
cross join protocol
window shuffled as (order by md5_number_lower(concat_ws('/', seed, 'item', item_id)), item_id)
