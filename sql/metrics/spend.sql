-- The share of spend that each recommender's lists caught. One row per recommender and cutoff;
-- none with no interactions.value.
-- @table
-- caught: The spend on hidden pairs that were in the top K.
-- total: The spend on all hidden pairs.
-- share: Caught over total.
with caught as (
    select
        recommender,
        k,
        sum(spend) as spend
    from hits
    inner join held_out using (fold, user_code, item_code)
    inner join cutoffs on hits.rank <= cutoffs.k
    group by all
),

spent as (
    select sum(spend) as total from held_out
)

select
    recommender,
    k,
    coalesce(caught.spend, 0) as caught,
    total,
    coalesce(caught.spend, 0) / nullif(total, 0) as share
from lineup
cross join cutoffs
cross join spent
left join caught using (recommender, k)
where total is not null
order by position, k
