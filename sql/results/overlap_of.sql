-- The rows of overlap for any list of recommenders' names, ablation variants included.
-- @macro names
with named as (
    select
        recommender,
        row_number() over (order by recommender)::smallint as nth -- joins faster than a name
    from lineup
    where list_contains(names, recommender)
),

chosen as not materialized (
    select *
    from lists
    inner join named using (recommender)
),

-- An item is in both lists from the later of its two ranks on.
in_both as (
    select
        one.nth as nth_a,
        other.nth as nth_b,
        one.fold,
        one.user_code,
        list(greatest(one.rank, other.rank)) as ranks
    from chosen as one
    inner join chosen as other using (fold, user_code, item_code)
    where one.nth < other.nth
    group by all
),

lengths as (
    select *
    from list_lengths
    inner join named using (recommender)
),

pairs as (
    select
        one.recommender as a,
        other.recommender as b,
        one.nth as nth_a,
        other.nth as nth_b,
        one.fold,
        one.user_code,
        one.length as length_a,
        other.length as length_b
    from lengths as one
    inner join lengths as other using (fold, user_code)
    where one.nth < other.nth
)

select
    pairs.a,
    pairs.b,
    cutoffs.k,
    pairs.fold,
    pairs.user_code,
    coalesce(len(list_filter(in_both.ranks, lambda since: since <= k)), 0)::integer as shared,
    least(pairs.length_a, cutoffs.k) + least(pairs.length_b, cutoffs.k) - shared as either
from pairs
left join in_both using (nth_a, nth_b, fold, user_code)
cross join cutoffs
