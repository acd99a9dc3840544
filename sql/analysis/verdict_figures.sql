-- The verdict before it is put into words. One row.
-- @private table
with joined as (
    select
        leaders.*,
        (select count(distinct user_code) from test_users) as test_users,
        fewest_users,
        (select count(distinct user_code) from test_users) >= fewest_users as enough,
        own.family as leader_family,
        own.value as leader_value,
        own.hit_users as leader_hit_users,
        other.family as rival_family,
        other.value as rival_value,
        other.hit_users as rival_hit_users,
        over_rival,
        over_bestsellers,
        over_member,
        content.precision / chance.precision as content_over_chance,
        own.beats_chance,
        content_over_chance < 3 and (
            not content.beats_chance
            or content.precision - chance.precision < (own.precision - chance.precision) / 10
        ) as content_is_idle
    from leaders
    cross join chance
    cross join evidence
    left join leaderboard as own on leader = own.recommender
    left join leaderboard as other on rival = other.recommender
    left join leaderboard as content on best_content = content.recommender
    left join comparisons as over_rival on leader = over_rival.a and rival = over_rival.b
    left join comparisons as over_bestsellers
        on leader = over_bestsellers.a and bestsellers = over_bestsellers.b
    left join comparisons as over_member on hybrid = over_member.a and best_member = over_member.b
)

select
    *,
    case
        when not enough or leader is null then 'cannot tell'
        when over_bestsellers.significant and over_bestsellers.difference < 0 then 'bestsellers'
        when not beats_chance then 'cannot tell'
        when rival is null and over_bestsellers.significant then leader_family
        when over_rival.significant then leader_family
        else 'cannot tell'
    end as outcome
from joined
