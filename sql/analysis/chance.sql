-- What lists drawn at random would give at the primary K, near enough. One row.
-- @table
-- rbo: Rank-biased overlap; see list_overlap.
with per_list as (
    select
        fold,
        user_code,
        count(item_bands.item_code) as reachable
    from held_out
    left join item_bands using (fold, item_code)
    group by all
)

select
    avg(reachable / greatest(items, k)) as precision,
    avg(k / (2 * greatest(items, k) - k)) as jaccard,
    least(1, avg((1 - 0.9 ** k) / 0.1 / items)) as rbo
from per_list
inner join fold_sizes using (fold)
cross join primary_metric
