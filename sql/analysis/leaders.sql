-- Who the verdict is about. One row.
-- @table
-- leader: The best recommender that is neither a hybrid nor a baseline.
-- rival: The best such of another family; with one family, the runner-up.
-- bestsellers: The recommender that lists the most popular items.
-- hybrid: The best hybrid.
-- best_member: That hybrid's best member.
-- best_content: The best content recommender.
with contenders as (
    select
        *,
        first_value(family) over (order by place) = family as with_leader,
        row_number() over (order by place) as nth
    from leaderboard
    where family not in ('hybrid', 'baseline')
),

best_hybrid as (
    select
        recommender,
        members
    from leaderboard
    inner join lineup using (recommender, family)
    where family = 'hybrid'
    order by place
    limit 1
)

select
    (select arg_min(recommender, place) from contenders) as leader,
    (select arg_min(recommender, (with_leader, place)) filter (nth > 1) from contenders) as rival,
    arg_min(recommender, place) filter (algorithm = 'popular') as bestsellers,
    (select recommender from best_hybrid) as hybrid,
    arg_min(recommender, place)
    filter (list_contains((select members from best_hybrid), recommender)) as best_member,
    arg_min(recommender, place) filter (family = 'content') as best_content
from leaderboard
