-- Paired t-tests of the primary metric, by user. One row per ordered pair of named recommenders.
-- The yardsticks are among them. Intervals are for one comparison; p_holm allows for them all.
-- @table
-- difference: A's primary metric less B's.
-- hit_users: Users in 1,000 with a hit from A, less those with one from B.
-- hit_users_low: The lower end of its 95% interval.
-- hit_users_high: The upper end.
-- p: The two-sided p-value.
-- p_holm: The same, after Holm's correction over all the pairs.
-- significant: Whether p_holm is below 0.05, with enough test users; see evidence.
with stepped as (
    select
        *,
        p * (count(*) over () + 1 - row_number() over (order by p, a, b)) as scaled
    from t_tests
),

corrected as (
    select
        *,
        least(1, max(scaled) over (order by p, a, b)) as p_holm
    from stepped
),

both_ways as (
    select *
    from corrected
    union all
    select
        * replace (
            b as a,
            a as b,
            0 - difference as difference,
            0 - hit_rate_difference as hit_rate_difference
        )
    from corrected
)

select
    a,
    b,
    test_users,
    difference,
    difference - critical * standard_error as low,
    difference + critical * standard_error as high,
    1000 * hit_rate_difference as hit_users,
    1000 * (hit_rate_difference - critical * hit_rate_error) as hit_users_low,
    1000 * (hit_rate_difference + critical * hit_rate_error) as hit_users_high,
    p,
    p_holm,
    p_holm < 0.05 and test_users >= (select fewest_users from evidence) as significant
from both_ways
order by a, b
