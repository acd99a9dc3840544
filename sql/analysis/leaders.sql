-- Who the verdict is about. One row.
-- @table
-- leader: The best recommender that is neither a baseline nor a combination of the others.
-- rival: The best such of another family; with one family, the runner-up.
-- yardstick: The strongest baseline.
-- bestsellers: The recommender that lists the most popular items.
-- hybrid: The best combination of the others.
-- best_member: That hybrid's best member.
-- hybrid_is: The member whose lists are the hybrid's own, row for row, if there is one.
-- best_content: The best content recommender.
with ranked as (
    select
        leaderboard.*,
        members
    from leaderboard
    inner join lineup using (recommender)
),

singles as (
    select *
    from ranked
    where members is null and family != 'baseline'
),

-- Lookalike is of both families, so it takes part only if it clearly beats both.
bystanders as (
    select own.recommender
    from singles as own
    inner join comparisons on own.recommender = comparisons.a
    inner join singles as others on comparisons.b = others.recommender
    where
        own.algorithm = 'lookalike'
        and others.algorithm != 'lookalike'
        and not (significant and difference > 0)
),

contenders as (
    select
        *,
        first_value(family) over (order by place) = family as with_leader,
        row_number() over (order by place) as nth
    from singles
    anti join bystanders using (recommender)
),

best_hybrid as (
    select *
    from ranked
    where members is not null
    order by place
    limit 1
),

digests as (
    select
        recommender,
        sum(hash(fold, user_code, rank, item_code)) as digest
    from top_lists
    group by all
),

own_members as (
    select
        ranked.recommender,
        ranked.place,
        coalesce(member_lists.digest, 0) = coalesce(hybrid_lists.digest, 0) as is_same
    from ranked
    inner join best_hybrid on list_contains(best_hybrid.members, ranked.recommender)
    left join digests as member_lists on ranked.recommender = member_lists.recommender
    left join digests as hybrid_lists on best_hybrid.recommender = hybrid_lists.recommender
)

select
    (select arg_min(recommender, place) from contenders) as leader,
    (select arg_min(recommender, (with_leader, place)) filter (nth > 1) from contenders) as rival,
    arg_min(recommender, place) filter (family = 'baseline') as yardstick,
    arg_min(recommender, place) filter (algorithm = 'popular') as bestsellers,
    (select recommender from best_hybrid) as hybrid,
    (select arg_min(recommender, place) from own_members) as best_member,
    (select arg_min(recommender, place) filter (is_same) from own_members) as hybrid_is,
    arg_min(recommender, place) filter (family = 'content') as best_content
from ranked
