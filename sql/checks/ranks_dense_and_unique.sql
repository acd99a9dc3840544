-- Each list's ranks are 1, 2, 3 and so on, and no item appears twice in it.
-- @error on lists
with per_list as (
    select
        recommender,
        list_sort(list(rank)) = generate_series(1, count(*))
        and list_unique(list(item_code)) = count(*) as sound
    from lists
    group by recommender, fold, user_code
)

select format('{} has {:,} lists with a gap or a repeat', recommender, count(*)) as problem
from per_list
where not sound
group by recommender
