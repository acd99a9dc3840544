-- The answer, in figures and in words. One row. Tests are paired, by user; see comparisons.
-- outcome: The winner's family, or bestsellers, or "cannot tell".
-- winner: The winning recommender; null if this data cannot tell.
-- leader: The best recommender that is neither a hybrid nor a baseline, winner or not.
-- rival: The best such of another family; with one family, the runner-up.
-- lead: The leader's primary metric less the rival's.
-- lead_over_bestsellers: The leader's primary metric less that of bestsellers.
-- hybrid: The best hybrid.
-- hybrid_gain: Its primary metric less its best member's.
-- hybrid_pays: Whether that gain is positive and significant.
-- content_adds_nothing: Whether the best content recommender is near the level of chance.
-- answer: The verdict in one sentence.
-- reasons: The sentences that support it.
with worded as (
    select
        verdict_figures.*,
        metric,
        k,
        measure,
        case leader_family
            when 'collaborative' then 'Collaborative filtering'
            when 'content' then 'Content-based recommendation'
            else 'Your own model'
        end as champion,
        if(
            leader_family = rival_family, 'runner-up', 'best ' || rival_family || ' recommender'
        ) as rival_role,
        list_transform(
            [over_rival, over_bestsellers, over_member],
            lambda gap: format(
                '{:.4f} (95% interval {:.4f} to {:.4f})', abs(gap.difference),
                if(gap.difference < 0, -gap.high, gap.low),
                if(gap.difference < 0, -gap.low, gap.high)
            )
        ) as gaps,
        list_transform(
            [over_rival, over_bestsellers],
            lambda gap: case
                when gap.significant then ''
                when gap.p < 0.05 then ', which may be chance among so many comparisons'
                else ', which may be chance'
            end
        ) as doubts,
        if(over_bestsellers.significant, '.', ', but does not clearly beat the bestsellers.')
            as ending
    from verdict_figures
    cross join primary_metric
)

select
    metric,
    k,
    test_users,
    outcome,
    case outcome when 'cannot tell' then null when 'bestsellers' then bestsellers else leader end
        as winner,
    leader,
    rival,
    over_rival.difference as lead,
    over_rival.low,
    over_rival.high,
    over_bestsellers.difference as lead_over_bestsellers,
    hybrid,
    over_member.difference as hybrid_gain,
    over_member.significant and hybrid_gain > 0 as hybrid_pays,
    enough and content_is_idle as content_adds_nothing,
    case
        when not enough
            then format(
                'This data cannot tell: a verdict takes {} test users, and it has {}.',
                fewest_users, test_users
            )
        when leader is null then 'This study cannot tell: it compares no recommender but baselines.'
        when outcome = 'bestsellers' then 'No single recommender beats the bestsellers.'
        when not beats_chance then 'This data cannot tell its best recommender from chance.'
        when outcome = 'cannot tell'
            then format(
                'This data cannot tell {} from {}.', leader, coalesce(rival, 'the bestsellers')
            )
        when leader_family != rival_family then champion || ' wins on this data' || ending
        else leader || ' wins on this data, with no other family to compare' || ending
    end as answer,
    list_filter([
        format(
            'On {}, {} scores {:.4f}. The {}, {}, scores {:.4f}: a lead of {}{}.',
            measure, leader, leader_value, rival_role, rival, rival_value, gaps[1], doubts[1]
        ),
        format(
            'With {}, {:.0f} users in 1,000 find something they like in their top {}, against {}'
            || '{:.0f} with bestsellers.',
            leader, leader_hit_users, k,
            coalesce(format(
                '{:.0f} with {} (95% interval of the gap, {:.0f} to {:.0f}) and ',
                rival_hit_users, rival, over_rival.hit_users_low, over_rival.hit_users_high
            ), ''),
            leader_hit_users - over_bestsellers.hit_users
        ),
        format(
            'On {}, it is {} bestsellers by {}{}.',
            measure, if(over_bestsellers.difference < 0, 'behind', 'ahead of'), gaps[2], doubts[2]
        ),
        case
            when content_adds_nothing
                then format(
                    'Content adds nothing: {} hits {:.1f} times as often as lists drawn at random.',
                    best_content, content_over_chance
                )
        end,
        case
            when over_member.significant
                then format(
                    'Combining {}: {} {} its best member, {}, by {}.',
                    if(hybrid_pays, 'pays', 'hurts'), hybrid, if(hybrid_pays, 'beats', 'trails'),
                    best_member, gaps[3]
                )
            else format(
                'Combining shows no clear gain: {} differs from its best member, {}, by '
                || '{:+.4f} (95% interval {:.4f} to {:.4f}).',
                hybrid, best_member, hybrid_gain, over_member.low, over_member.high
            )
        end,
        'These are replays of past behaviour: only a live test can show an effect on sales.'
    ], lambda sentence: enough and sentence is not null) as reasons
from worded
