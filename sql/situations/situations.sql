-- How the choice does in each situation that had users. One row per situation and segment.
-- @table
-- hit_users: Users in 1,000 whom the choice serves; null if it has no lists for them.
-- rival: The best that clearly beats the choice here; or else the best baseline, or runner-up.
-- rival_hit_users: Users in 1,000 whom the rival serves.
-- low: The lower end of the 95% interval of the choice's lead over the rival, in users per 1,000.
-- high: Its upper end.
-- winner: The choice or the rival, if one is clearly ahead, allowing for all the situations.
with summary as (
    select
        situation,
        segment_by,
        segment,
        any_value(test_users) as test_users,
        any_value(choice) as choice,
        any_value(hit_users) filter (recommender = choice) as hit_users,
        bool_or(recommender = choice and family = 'baseline') as is_baseline,
        arg_min(recommender, place) filter (family = 'collaborative') as collaborative,
        arg_min(recommender, place) filter (family = 'content') as content
    from situation_board
    cross join choice
    group by all
),

rivals as (
    select
        tests.*,
        board.hit_users as rival_hit_users,
        case
            when significant and tests.hit_users < 0 then 1
            when family = 'baseline' and not is_baseline then 2
            else 3
        end as claim
    from situation_comparisons as tests
    inner join summary using (situation, segment_by, segment)
    inner join situation_board as board using (situation, segment_by, segment)
    where tests.a = summary.choice and tests.b = board.recommender
    qualify
        row_number() over (partition by situation, segment_by, segment order by claim, place) = 1
),

families as (
    select
        situation,
        segment_by,
        segment,
        if(tests.hit_users > 0, 'collaborative', 'content') as winning_family
    from situation_comparisons as tests
    inner join summary using (situation, segment_by, segment)
    where
        (tests.a, tests.b) = (collaborative, content)
        and significant
        and (tests.hit_users < 0 or (select is_fair from content_trial) is not false)
)

select
    situation,
    segment_by,
    segment,
    test_users,
    choice,
    summary.hit_users,
    rivals.b as rival,
    rival_hit_users,
    low,
    high,
    case when significant then if(rivals.hit_users > 0, choice, rivals.b) end as winner,
    winning_family
from summary
left join rivals using (situation, segment_by, segment)
left join families using (situation, segment_by, segment)
order by
    situation,
    segment_by,
    segment like '(%',
    try_cast(split_part(segment, ' ', 1) as double),
    segment
