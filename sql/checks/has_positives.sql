-- Some row can be used and counts as positive.
-- @error on input_rows
with counts as (
    select
        count(*) filter (unusable is null) as usable,
        count(*) filter (unusable is null and positive) as positives,
        count(*) filter (unusable = 'filtered') as filtered,
        count(*) filter (unusable = 'time') as undated
    from input_rows
)

select
    case
        when usable > 0
            then format('none of the {:,} rows reaches min_rating = {}', usable, min_rating)
        when undated > 0
            then format('no row has its {} filled in, which split = "{}" needs', ordered_by, split)
        when filtered > 0 then format('interactions.where drops {:,} rows, leaving none', filtered)
        else 'the interactions have no row with both a user and an item'
    end as problem
from counts
cross join protocol
where positives = 0
