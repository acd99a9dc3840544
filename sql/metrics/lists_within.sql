-- What a metric of whole lists aggregates. One row per recommender, cutoff, fold, user and rank.
-- @private view
select
    recommender,
    k,
    fold,
    user_code,
    item_code,
    rank,
    hidden,
    held_out.item_code is not null as is_hit
from lists
inner join cutoffs on lists.rank <= cutoffs.k
inner join test_users using (fold, user_code)
left join held_out using (fold, user_code, item_code)
