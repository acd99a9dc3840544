-- Paired t-tests, by user, of how many users are served in a situation. One row per pair: the
-- choice with any other, and any collaborative recommender with any content one.
-- @table
-- hit_users: Users in 1,000 whom A serves, less those whom B does.
-- p: The two-sided p-value.
-- significant: Whether p is below 0.05 over the number of rows here (Bonferroni's correction).
select
    situation,
    segment_by,
    segment,
    a,
    b,
    1000 * difference as hit_users,
    1000 * (difference - critical * standard_error) as low,
    1000 * (difference + critical * standard_error) as high,
    p,
    p * count(*) over () < 0.05 as significant
from situation_t_tests
order by all
