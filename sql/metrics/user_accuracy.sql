-- Each user's accuracy, averaged over their folds. One row per recommender, cutoff and test user.
-- @table
-- ap: The sum of the precision at each hit, over min(K, hidden items).
-- ndcg: The sum of 1 / log2(rank + 1) over the hits, over the most that it could be.
-- precision: Hits over K.
-- recall: Hits over hidden items.
-- hit_rate: 1 if the list has a hit, else 0.
with found as (
    select
        hits.recommender,
        cutoffs.k,
        hits.fold,
        hits.user_code,
        count(*) as hits,
        sum(hits.nth / hits.rank) as precisions,
        sum(1 / log2(hits.rank + 1)) as gain
    from hits
    inner join cutoffs on hits.rank <= cutoffs.k
    group by all
),

ranks as (
    select unnest(generate_series(1, max(hidden))) as possible
    from test_users
),

ideal as (
    select
        possible,
        sum(1 / log2(possible + 1)) over (order by possible) as gain
    from ranks
),

due as (
    select
        lineup.recommender,
        cutoffs.k,
        test_users.*,
        least(cutoffs.k, test_users.hidden) as possible
    from lineup
    cross join cutoffs
    cross join test_users
)

select
    due.recommender,
    due.k,
    due.user_code,
    avg(coalesce(found.precisions, 0) / due.possible) as ap,
    avg(coalesce(found.gain, 0) / ideal.gain) as ndcg,
    avg(coalesce(found.hits, 0) / due.k) as precision,
    avg(coalesce(found.hits, 0) / due.hidden) as recall,
    avg((found.hits is not null)::integer) as hit_rate
from due
inner join ideal using (possible)
left join found using (recommender, k, fold, user_code)
group by all
