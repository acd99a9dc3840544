-- Whether each user was served in each situation: the share of their lists that had a hit of the
-- situation's kind. One row per situation, segment, recommender and user.
-- @private table
with pairs as (
    select
        outcomes.*,
        if(band = 'cold', 'new items', 'long tail') as situation
    from outcomes
    inner join item_bands using (fold, item_code)
    where band != 'head'
    union all
    select
        *,
        'repeats' as situation
    from outcomes
    where is_repeat
    union all
    select
        *,
        'repeats' as situation
    from other.outcomes
    where is_repeat
    union all
    select
        *,
        'newcomers' as situation
    from everyone.outcomes
    where history = 0
),

per_list as (
    select
        situation,
        recommender,
        fold,
        user_code,
        bool_or(is_found) as is_served
    from pairs
    group by all
),

user_groups as (
    select
        'returning users' as situation,
        '' as segment_by,
        '' as segment,
        user_code
    from test_users
    group by user_code
    having min(history) > 0
    union all by name
    select
        'segment' as situation,
        *
    from user_segments
)

select
    situation,
    '' as segment_by,
    '' as segment,
    recommender,
    user_code,
    avg(is_served::integer) as served
from per_list
group by all
union all by name
select
    user_groups.*,
    recommender,
    hit_rate as served
from user_groups
inner join user_scores using (user_code)
semi join leaderboard using (recommender)
