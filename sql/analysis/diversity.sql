-- What kind of items a recommender lists, at the primary K. One row per named recommender.
-- @table
-- novelty: The mean of -log2((an item's users + 1) / (all users + 1)). Higher is less known.
-- mean_popularity: The mean of listed items' users in training.
-- head_share: The share of listed items that are in the head; see item_bands.
-- gini: The Gini index of how often candidates are listed, per fold: 0 is even, 1 is one item.
with listings as (
    select
        recommender,
        fold,
        item_code,
        count(*) as times
    from top_lists
    group by all
),

ordered as (
    select
        *,
        row_number() over (partition by recommender, fold order by times desc) as nth
    from listings
),

per_fold as (
    select
        recommender,
        sum(times) as listed,
        sum(times * -log2((popularity + 1) / (dataset_stats.users + 1))) as surprise,
        sum(times * popularity) as audience,
        sum(times * (band = 'head')::integer) as in_head,
        sum(times * (fold_sizes.items + 1 - 2 * nth) / fold_sizes.items) / listed as gini
    from ordered
    inner join item_bands using (fold, item_code)
    inner join fold_sizes using (fold)
    cross join dataset_stats
    group by recommender, fold
)

select
    recommender,
    sum(surprise) / sum(listed) as novelty,
    sum(audience) / sum(listed) as mean_popularity,
    sum(in_head) / sum(listed) as head_share,
    avg(gini) as gini
from leaderboard
left join per_fold using (recommender)
group by recommender, place
order by place
