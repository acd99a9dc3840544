-- Exclusive and shared hits, over all test users. One row per ordered pair and cutoff.
with totals as (
    select
        recommenders.recommender,
        cutoffs.k,
        coalesce(own.hits, 0) as hits
    from recommenders
    cross join cutoffs
    left join shared_hits as own
        on recommenders.recommender = own.a and own.a = own.b and cutoffs.k = own.k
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
left join shared_hits as in_both
    on one.recommender = in_both.a and other.recommender = in_both.b and one.k = in_both.k
order by all
