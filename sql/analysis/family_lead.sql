-- The two families' best, on one question. One row.
-- @private table
with best as (
    select
        arg_min(recommender, place) filter (family = 'collaborative') as best_collaborative,
        arg_min(recommender, place) filter (family = 'content') as best_content
    from leaderboard
)

select
    if(repeats, 'next', 'new') as question,
    (select count(distinct user_code) from test_users) as test_users,
    best_collaborative as collaborative,
    best_content as content,
    one.value as collaborative_value,
    other.value as content_value,
    case
        when significant and difference < 0 and other.beats_chance then 'content'
        when (select not is_fair from content_trial) then null
        when significant and difference > 0 and one.beats_chance then 'collaborative'
    end as winning_family
from question
cross join best
left join leaderboard as one on best_collaborative = one.recommender
left join leaderboard as other on best_content = other.recommender
left join comparisons on best_collaborative = comparisons.a and best_content = comparisons.b
