-- The answer, in figures and in words. One row. Tests are paired, by user; see comparisons.
-- outcome: The winner's family; bestsellers or another baseline; "cannot tell" or "not compared".
-- winner: The winning recommender; null if there is none.
-- leader: The best recommender that is neither a baseline nor a combination, winner or not.
-- rival: The best such of another family; with one family, the runner-up.
-- lead: The leader's primary metric less the rival's.
-- lead_over_bestsellers: The leader's primary metric less that of bestsellers.
-- hybrid: The best combination of the others.
-- hybrid_gain: Its primary metric less its best member's; null if it is only one of its members.
-- hybrid_pays: Whether that gain is positive and significant.
-- content_adds_nothing: Whether content, fairly tried, is near chance and no help to a hybrid.
-- answer: The verdict in one sentence.
-- reasons: The sentences that support it.
-- yardstick: The strongest baseline.
-- lead_over_yardstick: The leader's primary metric less the yardstick's.
-- hybrid_is: The member whose lists are the hybrid's own, if there is one.
with both_questions as (
    select * from verdict_figures
    union all
    select * from other.verdict_figures
)

select
    metric,
    k,
    test_users,
    outcome,
    winner,
    leader,
    rival,
    over_rival.difference as lead,
    over_rival.low,
    over_rival.high,
    over_bestsellers.difference as lead_over_bestsellers,
    hybrid,
    hybrid_gain,
    hybrid_pays,
    ( -- The families are judged on new items.
        select arg_max(content_adds_nothing, (test_users > 0, question = 'new'))
        from both_questions
    ) as content_adds_nothing,
    answer,
    reasons,
    question,
    yardstick,
    over_yardstick.difference as lead_over_yardstick,
    hybrid_is,
    (select choice from choice) as choice
from verdict_figures
cross join verdict_words
cross join primary_metric
