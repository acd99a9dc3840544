-- The hits that two top-K lists have in common. One row per ordered pair and cutoff with any.
-- @table
-- hits: Over all test users. Where a is b, these are all its hits.
with by_rank as (
    select
        one.recommender as a,
        other.recommender as b,
        greatest(one.rank, other.rank) as shared_from,
        count(*) as hits
    from hits as one
    inner join hits as other using (fold, user_code, item_code)
    group by all
)

select
    by_rank.a,
    by_rank.b,
    cutoffs.k,
    sum(by_rank.hits)::bigint as hits
from by_rank
inner join cutoffs on by_rank.shared_from <= cutoffs.k
group by all
