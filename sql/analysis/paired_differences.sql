-- A less B on the primary metric, user by user. One row per pair of named recommenders (a < b).
-- @private table
with named as (
    select user_scores.*
    from user_scores
    inner join lineup using (recommender)
    where lineup.compared
)

select
    one.recommender as a,
    other.recommender as b,
    count(*) as test_users,
    -- Rounded, so that the order in which threads add cannot part two copies of one recommender.
    round(avg(one.value - other.value), 12) as difference,
    round(stddev_samp(one.value - other.value) / sqrt(count(*)), 12) as standard_error,
    avg(one.hit_rate - other.hit_rate) as hit_rate_difference,
    stddev_samp(one.hit_rate - other.hit_rate) / sqrt(count(*)) as hit_rate_error
from named as one
inner join named as other on one.user_code = other.user_code and one.recommender < other.recommender
group by all
