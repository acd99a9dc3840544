-- A recommender less the strongest of the rest, user by user. One row per row of standings that
-- users have figures for. Seeds test the same users, so the unit of evidence is the user: the
-- standard error is clustered by user. Where every seed tests every user, it is that of a paired
-- t-test on the users' means over the seeds.
-- @private table
with differences as (
    select
        standings.study,
        standings.metric,
        standings.k,
        standings.recommender,
        own.seed,
        own.user_id,
        own.value - other.value as difference
    from standings
    inner join user_values as own using (study, metric, k, recommender)
    inner join user_values as other using (study, metric, k, seed, user_id)
    where other.recommender = standings.strongest_other
),

-- Every seed counts equally, as in summary, however many users it tests.
shares as (
    select
        *,
        1 / (seeds * count(*) over one_seed) as weight,
        difference - avg(difference) over one_seed as residual
    from differences
    inner join studies using (study)
    window one_seed as (partition by study, metric, k, recommender, seed)
),

by_user as (
    select
        study,
        metric,
        k,
        recommender,
        sum(weight * difference) as difference,
        sum(weight * residual) as residual
    from shares
    group by study, metric, k, recommender, user_id
)

select
    study,
    metric,
    k,
    recommender,
    count(*) as test_users,
    round(sum(difference), 12) as difference,
    round(sqrt(sum(residual ** 2) * count(*) / nullif(count(*) - 1, 0)), 12) as standard_error
from by_user
group by all
