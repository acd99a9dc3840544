-- What the files under per_list/ aggregate. One row per recommender, cutoff, fold, user and hit.
-- @private view
with ranks as (
    select unnest(generate_series(1, max(hidden))) as possible
    from test_users
),

ideal as (
    select
        possible,
        sum(1 / log2(possible + 1)) over (order by possible) as ideal_gain
    from ranks
)

select
    hits.*,
    k,
    hidden,
    ideal_gain
from hits
inner join cutoffs on hits.rank <= cutoffs.k
inner join test_users using (fold, user_code)
inner join ideal on least(k, hidden) = possible
