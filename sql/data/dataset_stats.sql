-- The paper's Table 1. One row.
-- @table
-- catalogue: Items that can be recommended, with or without a positive.
-- item_user_ratio: Items over users.
-- mean_items_per_user: Activities over users.
-- mean_users_per_item: Activities over items.
-- max_items_per_user: The longest history.
-- max_users_per_item: The most popular item's users.
-- min_items_per_user: The shortest history.
-- min_users_per_item: The least popular item's users.
-- sparsity: The share of the users x items matrix that is empty.
with per_user as (
    select count(*) as n
    from events
    where first_like
    group by user_code
),

per_item as (
    select count(*) as n
    from events
    where first_like
    group by item_code
),

histories as (
    select
        count(*) as users,
        sum(n)::bigint as activities,
        min(n) as shortest,
        max(n) as longest
    from per_user
),

audiences as (
    select
        count(*) as items,
        min(n) as smallest,
        max(n) as largest
    from per_item
)

select
    users,
    items,
    activities,
    (select count(*) from catalogue) as catalogue,
    items / users as item_user_ratio,
    activities / users as mean_items_per_user,
    activities / items as mean_users_per_item,
    longest as max_items_per_user,
    largest as max_users_per_item,
    shortest as min_items_per_user,
    smallest as min_users_per_item,
    1 - activities / users / items as sparsity
from histories
cross join audiences
