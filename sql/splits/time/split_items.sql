-- The items that a fold knows of: those seen before its window, and those of an items file.
-- The candidates are those seen, or released, by then. One row per fold and item.
-- With catalogue = "interacted" only an earlier positive counts, as later ones made the catalogue.
-- @table
with seen as (
    select
        item_code,
        min(time) as seen_at
    from events
    cross join protocol
    where positive or catalogue = 'all'
    group by item_code
),

described as (
    select
        item_id,
        min(_released) as released_at
    from raw_items
    semi join protocol on catalogue = 'all' and has_items_file
    group by item_id
)

select
    fold,
    item_code,
    coalesce(stage = 'live' or seen_at < starts or released_at <= starts, false) as is_candidate
from catalogue
left join seen using (item_code)
left join described using (item_id)
cross join split_folds
cross join stage
where is_candidate or described.item_id is not null
