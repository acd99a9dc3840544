-- Whether two top-K lists together find more than the better one does with twice the room.
-- One row per ordered pair of named recommenders, at the primary K.
-- @table
-- together: Hits of A's and B's top K together.
-- better: The one of the two that is higher on the leaderboard.
-- better_at_2k: Hits of that one's own top 2K.
with doubled as (
    select
        recommender,
        count(*) as hits
    from hits
    where rank <= (select 2 * k from primary_metric)
    group by all
),

pairs as (
    select
        intersection.*,
        only_a + shared + only_b as together,
        if(one.place < other.place, a, b) as better
    from intersection
    semi join primary_metric using (k)
    inner join leaderboard as one on a = one.recommender
    inner join leaderboard as other on b = other.recommender
)

select
    pairs.*,
    coalesce(doubled.hits, 0) as better_at_2k
from pairs
left join doubled on pairs.better = doubled.recommender
order by a, b
