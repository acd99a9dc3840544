-- The named recommenders and the yardsticks, by the primary metric. One row per recommender.
-- @table
-- place: 1 for the best.
-- hit_users: Users in 1,000 who get at least one hit.
-- beats_chance: Whether its precision is three standard errors above that of random lists.
-- precision_high: Its precision plus two standard errors.
-- behind_best: Whether it is clearly worse than the best, allowing for all that could have been.
with means as (
    select
        recommender,
        round(avg(value), 12) as value,
        stddev_samp(value) / sqrt(count(*)) * (select max(critical) from t_tests) as margin,
        1000 * avg(hit_rate) as hit_users,
        avg(precision) as precision,
        stddev_samp(precision) / sqrt(count(*)) as precision_error
    from user_scores
    group by all
),

placed as (
    select
        row_number() over best_first as place,
        first_value(recommender) over best_first as best,
        *
    from means
    inner join lineup using (recommender)
    where compared
    -- A hybrid that only equals its best member comes after it.
    window best_first as (order by value desc, members is not null, position asc)
)

select
    place,
    recommender,
    family,
    algorithm,
    value,
    greatest(value - margin, 0) as low,
    value + margin as high,
    placed.hit_users,
    precision,
    coalesce(precision - 3 * precision_error > (select c.precision from chance as c), false)
        as beats_chance,
    precision + 2 * precision_error as precision_high,
    -- Luck has one chance to put it behind for each of the others, not for each pair (Hsu, 1984).
    coalesce(
        significant or (p * (count(*) over () - 1) < 0.05 and test_users >= fewest_users), false
    ) as behind_best
from placed
cross join evidence
left join comparisons on placed.best = comparisons.a and placed.recommender = comparisons.b
order by place
