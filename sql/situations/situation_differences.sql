-- A less B in each situation, user by user. One row per pair that a sentence could be about: the
-- choice with any other, and any collaborative recommender with any content one.
-- @private table
with scores as (
    select
        situation_scores.*,
        family
    from situation_scores
    inner join situation_board using (situation, segment_by, segment, recommender)
    -- Newcomers get the same list from all.
    where situation != 'newcomers' and test_users >= (select fewest_users from evidence)
),

firsts as (
    select *
    from scores
    cross join choice
    where recommender = choice or family = 'collaborative'
)

select
    situation,
    segment_by,
    segment,
    firsts.recommender as a,
    scores.recommender as b,
    count(*) as test_users,
    round(avg(firsts.served - scores.served), 12) as difference,
    round(stddev_samp(firsts.served - scores.served) / sqrt(count(*)), 12) as standard_error
from firsts
inner join scores using (situation, segment_by, segment, user_code)
where a != b and (a = choice or scores.family = 'content')
group by all
