-- How well each recommender predicts a user's next item from their last one alone, at the
-- primary K. One row per recommender that can go by one item; none if the data has no order.
-- @table
-- place: 1 for the best.
-- hit_users: Users in 1,000 whose next item is in the list for their last one.
-- behind_best: Whether it trails the best by over three standard errors, user by user.
with found as (
    select distinct
        recommender,
        next_items.user_code
    from cue_lists
    inner join next_items
        on cue_lists.user_code = next_items.cue and cue_lists.item_code = next_items.item_code
    where rank <= (select k from primary_metric)
),

tested as (
    select distinct user_code from next_items
),

scores as (
    select
        recommender,
        user_code,
        (found.user_code is not null)::integer as hit
    from abilities
    cross join tested
    left join found using (recommender, user_code)
    where scores_items
),

ranked as (
    select
        row_number() over (order by sum(hit) desc, effort asc, position asc) as place,
        recommender,
        family,
        count(*) as test_users,
        1000 * avg(hit) as hit_users
    from scores
    inner join lineup using (recommender)
    group by recommender, family, effort, position
),

best as (
    select
        user_code,
        hit as best_hit
    from scores
    inner join ranked using (recommender)
    where place = 1
),

gaps as (
    select
        recommender,
        sum(best_hit - hit) > 3 * sqrt(countif(best_hit != hit)) as behind_best
    from scores
    inner join best using (user_code)
    group by recommender
)

select *
from ranked
inner join gaps using (recommender)
order by place
