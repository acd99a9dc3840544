-- Items held out whole: a fifth over all the test folds, and another tenth for validation.
-- One row per such item.
-- @table
-- fold: The test fold that holds the item out; null if validation does.
with dealt as (
    select
        item_code,
        folds,
        md5_number_lower(concat_ws('/', seed, 'cold', item_id)) % (10 * folds)::ubigint as lot
    from catalogue
    cross join protocol
)

select
    item_code,
    case when lot < 2 * folds then (lot // 2)::integer end as fold
from dealt
where lot < 3 * folds
