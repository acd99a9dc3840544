-- The order in which pairs are shown: those that cross families, with the best members, first.
-- One row per pair of named recommenders.
-- @table
-- nth: The pair's place in that order.
-- family_a: A's family. A is the higher of the two on the leaderboard.
-- family_b: B's family.
with ranked as (
    select
        *,
        row_number() over (partition by family order by place) as in_family
    from leaderboard
    semi join recommenders using (recommender)
)

select
    row_number() over (
        order by
            'baseline' in (one.family, other.family),
            'hybrid' in (one.family, other.family),
            one.in_family + other.in_family + (one.family = other.family)::integer / 2,
            one.place,
            other.place
    ) as nth,
    one.recommender as a,
    other.recommender as b,
    one.family as family_a,
    other.family as family_b
from ranked as one
inner join ranked as other on one.place < other.place
order by nth
