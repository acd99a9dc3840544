-- Counts of the input's rows, which are not themselves published. One row.
-- @table
-- rows_read: Rows in the interactions, and in the test file if there is one.
-- filtered: Rows that the where setting drops.
-- no_id: Other rows with no user or no item.
-- no_time: Other rows with no time, or no order, under a split that needs it.
-- not_positive: Other rows whose rating is below min_rating, or missing.
-- positives: Positive rows in the core.
-- targets: Those that interactions.target keeps.
-- users_read: Users in the rows that can be used.
-- item_rows: Rows in the items' source.
-- item_rows_no_id: Those with no id.
-- items_described: Distinct ids among them.
-- items_with_text: Listable items with a letter or a digit in some attribute.
with listed as (
    select item_id from catalogue
    where listable
),

texts as (
    select substr(concat_ws('', *columns(*)), length(item_id) + 1) as content
    from items
    semi join listed using (item_id)
),

with_text as (
    select *
    from texts
    where regexp_matches(content, '[\pL\pN]')
)

select
    count(*) as rows_read,
    count(*) filter (unusable = 'filtered') as filtered,
    count(*) filter (unusable = 'id') as no_id,
    count(*) filter (unusable = 'time') as no_time,
    count(*) filter (unusable is null and not positive) as not_positive,
    (
        select count(*) from usable_rows
        where positive
    ) as positives,
    (
        select count(*) from usable_rows
        where positive and target is not false
    ) as targets,
    count(distinct user_id) filter (unusable is null) as users_read,
    (select count(*) from raw_items) as item_rows,
    (select count(*) - count(item_id) from raw_items) as item_rows_no_id,
    (select count(distinct item_id) from raw_items) as items_described,
    (select count(*) from with_text) as items_with_text
from input_rows
