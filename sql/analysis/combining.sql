-- How each learnt hybrid combines, and what it loses without content and without behaviour.
-- One row per hybrid and what it goes without. For each, it learns anew from the members left.
-- @table
-- without: nothing; content, which leaves the collaborative members and baselines; or behaviour.
-- method: What it chose on the validation fold: best member, regression or trees.
-- best_member: The member that did best there.
-- by_best_member: The primary metric of picking a member, on validation users not used to pick.
-- by_regression: The same for the regression.
-- by_trees: The same for the trees; null if they were not tried.
-- loss: The whole hybrid's primary metric on the test folds less this one's.
-- is_clear: Whether that is over three standard errors, either way, with enough test users.
with whole as (
    select
        *,
        row_number() over (partition by recommender order by user_code) as nth
    from user_scores
    semi join hybrid_workings using (recommender)
),

parts as (
    select
        recommender,
        without,
        unnest(scores) as value,
        generate_subscripts(scores, 1) as nth
    from hybrid_workings
),

losses as (
    select
        recommender,
        without,
        count(*) as test_users,
        -- The parts' values are rounded, so two hybrids with the same lists differ in that digit.
        round(avg(whole.value - parts.value), 11) as loss,
        stddev_samp(whole.value - parts.value) / sqrt(count(*)) as loss_error
    from parts
    inner join whole using (recommender, nth)
    group by all
)

select
    hybrid_workings.* exclude (scores),
    greatest(leaderboard.value - coalesce(loss, 0), 0) as value,
    loss,
    loss - 1.96 * loss_error as low,
    loss + 1.96 * loss_error as high,
    abs(loss) > 3 * loss_error and test_users >= (from evidence) as is_clear
from hybrid_workings
inner join leaderboard using (recommender)
left join losses using (recommender, without)
order by place asc, without desc
