-- How much content the recommenders have, all sources merged. One row per attribute.
-- @table
-- attribute: The attribute's name.
-- items: Catalogue items.
-- filled: Items that have a value for it.
-- fill_rate: Filled over items.
with counts as (
    select count(nullif(nullif(trim(columns(*)::varchar), ''), '[]'))
    from items
),

per_column as (
    unpivot counts on columns(*) into name attribute value filled
),

per_attribute as (
    select
        attribute,
        (select count(*) from items) as items,
        filled
    from per_column
    where attribute != 'item_id'
)

select
    *,
    filled / items as fill_rate
from per_attribute
