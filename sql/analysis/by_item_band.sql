-- Hits at the primary K by how well known the item is. One row per named recommender and band.
-- @table
-- band: cold, tail or head; see item_bands.
-- hidden: Hidden pairs whose item is in the band.
-- hits: Those that the recommender found.
-- recall: Hits over hidden pairs.
with due as (
    select
        band,
        count(*) as hidden
    from held_out
    inner join item_bands using (fold, item_code)
    group by all
),

found as (
    select
        recommender,
        band,
        count(*) as hits
    from hits
    inner join item_bands using (fold, item_code)
    where rank <= (select k from primary_metric)
    group by all
)

select
    recommender,
    band,
    hidden,
    coalesce(found.hits, 0) as hits,
    coalesce(found.hits, 0) / hidden as recall
from leaderboard
cross join due
left join found using (recommender, band)
order by recommender, band
