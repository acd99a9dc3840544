-- How many users each recommender serves in each situation. One row per situation, segment and
-- recommender.
-- @table
-- place: 1 for the best in the situation.
-- hit_users: Users in 1,000 with a hit of the situation's kind, among those who could have one.
with contestants as (
    select
        recommender,
        family,
        effort
    from lineup
    union
    select
        recommender,
        family,
        effort
    from other.lineup
)

select
    situation,
    segment_by,
    segment,
    row_number() over (
        partition by situation, segment_by, segment
        order by round(avg(served), 12) desc, effort asc, recommender asc
    ) as place,
    recommender,
    family,
    count(*) as test_users,
    1000 * avg(served) as hit_users
from situation_scores
inner join contestants using (recommender)
group by situation, segment_by, segment, recommender, family, effort
order by all
