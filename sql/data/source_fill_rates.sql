-- How much each [[content]] entry gave. One row per entry and attribute.
-- @table
-- position: The entry's place, from 1.
-- source: The source's name.
-- attribute: The attribute's name.
-- items: Catalogue items.
-- found: Items that the source has a record of.
-- filled: Items whose record has a value for the attribute.
-- fill_rate: Filled over found; 0 if none was found.
with asked as (
    select
        position,
        unnest(attributes) as attribute
    from content_sources
)

select
    position,
    content_status.source,
    asked.attribute,
    count(*) as items,
    count(*) filter (content_status.status = 'found') as found,
    count(*) filter (list_contains(content_status.filled, asked.attribute)) as filled,
    coalesce(
        avg(list_contains(content_status.filled, asked.attribute)::integer)
        filter (content_status.status = 'found'),
        0
    ) as fill_rate
from content_status
inner join asked using (position)
group by all
