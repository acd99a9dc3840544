-- Every recommender is scored on every test user at every cutoff, empty lists too.
-- @error on user_metrics
with scored as (
    select
        recommender,
        count(*) filter (map between 0 and 1.000001) as scores
    from user_metrics
    group by all
),

due as (
    select count(distinct user_code) * (select count(*) from cutoffs) as expected
    from test_users
)

select format('{} has {:,} of {:,} scores', recommender, coalesce(scores, 0), expected) as problem
from recommenders
cross join due
left join scored using (recommender)
where scores is distinct from expected
