-- The figures that history keeps. One row per named recommender and cutoff.
-- @table
select
    accuracy.*,
    coverage.ucov,
    coverage.ccov,
    dataset_stats.users,
    dataset_stats.items,
    dataset_stats.activities,
    (select count(distinct user_code) from test_users) as test_users,
    (select setup from setup) as setup
from accuracy
inner join coverage using (recommender, k)
inner join recommenders using (recommender)
cross join dataset_stats
where recommenders.variant_of is null
order by recommenders.position, accuracy.k
