-- What lists drawn at random would give at the primary K, near enough. One row.
-- A user's list is drawn from the candidates that are not excluded for them.
-- @table
-- rbo: Rank-biased overlap; see list_overlap.
with barred as (
    select
        fold,
        user_code,
        count(*) as items,
        count(held_out.item_code) as hidden
    from excluded
    semi join candidates using (fold, item_code)
    left join held_out using (fold, user_code, item_code)
    group by all
),

offered as (
    select
        fold,
        user_code,
        count(candidates.item_code) as hidden
    from held_out
    left join candidates using (fold, item_code)
    group by all
),

per_list as (
    select
        user_code,
        offered.hidden - coalesce(barred.hidden, 0) as reachable,
        fold_sizes.items - coalesce(barred.items, 0) as choices
    from offered
    inner join fold_sizes using (fold)
    left join barred using (fold, user_code)
),

per_user as (
    select
        avg(reachable / greatest(choices, k)) as precision,
        avg(k / (2 * greatest(choices, k) - k)) as jaccard,
        avg(least(1, (1 - 0.9 ** k) / 0.1 / greatest(choices, 1))) as rbo
    from per_list
    cross join primary_metric
    group by user_code
)

select avg(columns(*))
from per_user
