-- Exclusive and shared hits, over all test users. One row per ordered pair and cutoff.
with totals as (
    select
        recommenders.recommender,
        cutoffs.k,
        count(hits.rank) as hits
    from recommenders
    cross join cutoffs
    left join hits on recommenders.recommender = hits.recommender and cutoffs.k >= hits.rank
    group by all
),

by_rank as (
    select
        one.recommender as a,
        other.recommender as b,
        greatest(one.rank, other.rank) as shared_from,
        count(*) as hits
    from hits as one
    inner join hits as other using (fold, user_code, item_code)
    group by all
),

in_both as (
    select
        by_rank.a,
        by_rank.b,
        cutoffs.k,
        sum(by_rank.hits)::bigint as hits
    from by_rank
    inner join cutoffs on by_rank.shared_from <= cutoffs.k
    group by all
)

select
    one.recommender as a,
    other.recommender as b,
    one.k,
    one.hits - coalesce(in_both.hits, 0) as only_a,
    coalesce(in_both.hits, 0) as shared,
    other.hits - coalesce(in_both.hits, 0) as only_b
from totals as one
inner join totals as other on one.k = other.k and one.recommender != other.recommender
left join in_both
    on one.recommender = in_both.a and other.recommender = in_both.b and one.k = in_both.k
order by all
