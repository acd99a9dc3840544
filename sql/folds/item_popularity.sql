-- Each candidate's users in training: all its positives, less those that the fold hides.
-- One row per fold and candidate.
-- @private view
with totals as (
    select
        item_code,
        count(*) as pairs
    from feedback
    where positive
    group by all
),

removed as (
    select
        fold,
        item_code,
        count(*) as pairs
    from test_pairs
    group by all
)

select
    fold,
    item_code,
    coalesce(totals.pairs, 0) - coalesce(removed.pairs, 0) as popularity
from candidates
left join totals using (item_code)
left join removed using (fold, item_code)
