-- Extrapolated rank-biased overlap (Webber, Moffat and Zobel, 2010, equation 32) with p = 0.9,
-- of lists cut at the primary K. One row per pair of named recommenders (a < b).
-- @private table
with depths as (
    select unnest(range(k + 1)) as depth from primary_metric
),

-- The sum of p^d / d up to each depth.
series as (
    select
        depth,
        coalesce(sum(0.9 ** depth / nullif(depth, 0)) over (order by depth), 0) as total
    from depths
),

lengths as (
    select
        recommender,
        fold,
        user_code,
        least(length, k) as length
    from list_lengths
    inner join lineup using (recommender)
    cross join primary_metric
    where variant_of is null
),

pairs as (
    select
        one.recommender as a,
        other.recommender as b,
        fold,
        user_code,
        least(one.length, other.length) as short,
        greatest(one.length, other.length) as long
    from lengths as one
    inner join lengths as other using (fold, user_code)
    where a < b and long > 0
),

in_both as (
    select
        one.recommender as a,
        other.recommender as b,
        fold,
        user_code,
        greatest(one.rank, other.rank) as shared_from
    from top_lists as one
    inner join top_lists as other using (fold, user_code, item_code)
    where a < b
),

counted as (
    select
        pairs.*,
        count(shared_from) as by_long,
        count(*) filter (shared_from <= short) as by_short,
        coalesce(sum(series.total), 0) as before_shared
    from pairs
    left join in_both using (a, b, fold, user_code)
    left join series on in_both.shared_from - 1 = series.depth
    group by all
),

per_user as (
    select
        a,
        b,
        user_code,
        avg(
            0.1 / 0.9 * (
                by_long * to_long.total - before_shared
                - by_short * (to_long.total - to_short.total)
            )
            + by_short / greatest(short, 1) * 0.9 ** short
            + (by_long - by_short) / long * 0.9 ** long
        ) as rbo
    from counted
    inner join series as to_short on counted.short = to_short.depth
    inner join series as to_long on counted.long = to_long.depth
    group by all
)

select
    a,
    b,
    avg(rbo) as rbo
from per_user
group by all
