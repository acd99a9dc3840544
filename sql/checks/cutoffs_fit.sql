-- Every cutoff is below the number of candidates.
-- @warning on candidates
with sizes as (
    select count(*) as items
    from candidates
    group by fold
)

select
    format(
        'at K = {} and above, every list can hold all {:,} candidates, so those figures say little',
        min(cutoffs.k), min(sizes.items)
    ) as problem
from sizes
inner join cutoffs on sizes.items <= cutoffs.k
having count(*) > 0
