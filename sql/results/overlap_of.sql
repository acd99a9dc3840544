-- The rows of overlap for any list of recommenders' names, ablation variants included.
-- @macro names
with chosen as not materialized (
    select *
    from lists
    where list_contains(names, recommender)
),

-- An item is in both lists from the later of its two ranks on.
in_both as (
    select
        one.recommender as a,
        other.recommender as b,
        one.fold,
        one.user_code,
        cutoffs.k,
        count(*) as items
    from chosen as one
    inner join chosen as other using (fold, user_code, item_code)
    inner join cutoffs on greatest(one.rank, other.rank) <= cutoffs.k
    where one.recommender < other.recommender
    group by all
),

pairs as (
    select
        one.recommender as a,
        other.recommender as b,
        one.fold,
        one.user_code,
        one.length as length_a,
        other.length as length_b
    from list_lengths as one
    inner join list_lengths as other using (fold, user_code)
    where list_has_all(names, [a, b]) and a < b
)

select
    pairs.a,
    pairs.b,
    cutoffs.k,
    pairs.fold,
    pairs.user_code,
    coalesce(in_both.items, 0)::integer as shared,
    least(pairs.length_a, cutoffs.k) + least(pairs.length_b, cutoffs.k) - shared as either
from pairs
cross join cutoffs
left join in_both using (a, b, fold, user_code, k)
