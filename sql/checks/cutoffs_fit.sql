-- Every cutoff is below the number of candidates.
-- @warning on fold_sizes
select
    format(
        'at K = {} and above, every list can hold all {:,} candidates, so those figures say little',
        min(cutoffs.k), min(fold_sizes.items)
    ) as problem
from fold_sizes
inner join cutoffs on fold_sizes.items <= cutoffs.k
having count(*) > 0
