-- Listed items that were hidden. One row per recommender, fold, user and hit.
-- @table
-- nth: 1 for the list's first hit, 2 for its second, and so on.
select
    lists.recommender,
    lists.fold,
    lists.user_code,
    lists.item_code,
    lists.rank,
    row_number() over (
        partition by lists.recommender, lists.fold, lists.user_code order by lists.rank
    )::integer as nth
from lists
semi join held_out using (fold, user_code, item_code)
