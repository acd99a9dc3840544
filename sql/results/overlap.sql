-- How two lists overlap. One row per pair of named recommenders (a < b), cutoff, fold and user.
-- @private table by fold
-- shared: Items in both top-K lists.
-- either: Items in at least one of the two top-K lists.
select *
from overlap_of((
    select list(recommender) from lineup
    where variant_of is null
))
