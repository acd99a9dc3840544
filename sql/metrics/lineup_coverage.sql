-- The coverage view, with the yardsticks too. One row per recommender and cutoff.
-- @table
with per_user as (
    select
        list_lengths.recommender,
        cutoffs.k,
        list_lengths.user_code,
        avg(least(list_lengths.length, cutoffs.k) / cutoffs.k) as filled
    from list_lengths
    cross join cutoffs
    group by all
),

user_coverage as (
    select
        recommender,
        k,
        avg(filled) as ucov
    from per_user
    group by all
),

catalogue_coverage as (
    select
        best_ranks.recommender,
        cutoffs.k,
        sum(1 / fold_sizes.items) / (select count(*) from folds) as ccov
    from best_ranks
    inner join fold_sizes using (fold)
    inner join cutoffs on best_ranks.rank <= cutoffs.k
    group by best_ranks.recommender, cutoffs.k
)

select
    recommender,
    k,
    user_coverage.ucov,
    coalesce(catalogue_coverage.ccov, 0) as ccov
from user_coverage
left join catalogue_coverage using (recommender, k)
inner join lineup using (recommender)
where k <= coalesce(max_k, k)
