-- Each recommender's gain over the strongest of the rest, by a paired t-test in which a user
-- counts once, however many seeds tested them. One row per study, measure and recommender.
-- @table
-- strongest_other: The best of the rest, on this measure.
-- difference: Its mean less the strongest other's.
-- gain: That as a share of the strongest other's; null if that is 0.
-- test_users: The users whom any seed tested. It and the test are null for coverage.
-- low: The lower end of the difference's 95% interval.
-- high: The upper end.
-- p: The two-sided p-value.
-- p_holm: The same, after Holm's correction over the study's measures.
-- significant: Whether p_holm is below 0.05, with enough test users; see evidence.
with stepped as (
    select
        *,
        p * count(*) over (
            partition by study, recommender order by p desc, metric desc, k desc
        ) as scaled
    from gain_t_tests
),

corrected as (
    select
        *,
        least(1, max(scaled) over (partition by study, recommender order by p, metric, k)) as p_holm
    from stepped
),

gaps as (
    select
        own.*,
        own.mean - other.mean as gap,
        other.mean as to_beat
    from standings as own
    inner join standings as other using (study, metric, k)
    where own.strongest_other = other.recommender
)

select
    study,
    metric,
    k,
    measure,
    recommender,
    strongest_other,
    gap as difference,
    gap / nullif(to_beat, 0) as gain,
    test_users,
    gap - critical * standard_error as low,
    gap + critical * standard_error as high,
    p,
    p_holm,
    p_holm < 0.05 and test_users >= fewest_users as significant
from gaps
left join corrected using (study, metric, k, recommender)
inner join evidence using (study)
order by study, metric, k, place, position
