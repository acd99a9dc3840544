-- The verdict on one question, before it is put into words. One row.
-- @private table
with joined as (
    select
        leaders.*,
        if(repeats, 'next', 'new') as question,
        (select count(distinct user_code) from test_users) as test_users,
        (select count(distinct user_code) from test_users) >= fewest_users as enough,
        fewest_users,
        leading_row,
        rival_row,
        yardstick_row,
        over_rival,
        over_yardstick,
        over_bestsellers,
        over_member,
        exists(
            select 1 from comparisons
            where (a, b) = (rival, yardstick) and significant and difference > 0
        ) as rival_beats_yardstick,
        content_row.precision / chance.precision as content_over_chance,
        content_row.precision_high < if(content_row.behind_best, 3, 2) * chance.precision and (
            not content_row.beats_chance
            or content_row.precision - chance.precision
            < (leading_row.precision - chance.precision) / 10
        ) as content_is_idle,
        leading_row.family = 'hybrid' or exists (
            select 1 from main.combining
            where without = 'content' and is_clear and loss > 0
        ) as content_helps_behaviour,
        coalesce((select is_fair from content_trial), true) as is_fair
    from leaders
    cross join question
    cross join chance
    cross join evidence
    left join leaderboard as leading_row on leader = leading_row.recommender
    left join leaderboard as rival_row on rival = rival_row.recommender
    left join leaderboard as yardstick_row on yardstick = yardstick_row.recommender
    left join leaderboard as content_row on best_content = content_row.recommender
    left join comparisons as over_rival on leader = over_rival.a and rival = over_rival.b
    left join comparisons as over_yardstick
        on leader = over_yardstick.a and yardstick = over_yardstick.b
    left join comparisons as over_bestsellers
        on leader = over_bestsellers.a and bestsellers = over_bestsellers.b
    left join comparisons as over_member on hybrid = over_member.a and best_member = over_member.b
),

judged as (
    select
        *,
        case
            when not enough or leader is null then 'cannot tell'
            when over_yardstick.significant and over_yardstick.difference < 0
                then if(yardstick = bestsellers, 'bestsellers', 'baseline')
            when not leading_row.beats_chance then 'cannot tell'
            when rival is null and over_yardstick.significant then leading_row.family
            when over_rival.significant then leading_row.family
            else 'cannot tell'
        end as on_figures
    from joined
)

select
    * exclude (on_figures),
    -- Content that wins with little to go on has still won.
    if(enough and not is_fair and on_figures != 'content', 'not compared', on_figures) as outcome,
    case
        when outcome in ('bestsellers', 'baseline') then yardstick
        when outcome = leading_row.family then leader
    end as winner,
    enough and is_fair and content_is_idle and not content_helps_behaviour as content_adds_nothing,
    if(hybrid_is is null, over_member.difference, null) as hybrid_gain,
    over_member.significant and over_member.difference > 0 and hybrid_is is null as hybrid_pays
from judged
