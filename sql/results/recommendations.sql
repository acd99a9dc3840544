-- The lists, with the input's ids. One row per recommender, fold, user and rank.
-- hit: Whether the fold hid this item from this user.
select
    lists.recommender,
    lists.fold,
    users.user_id,
    lists.rank,
    catalogue.item_id,
    lists.score,
    held_out.item_code is not null as hit
from lists
inner join users using (user_code)
inner join catalogue using (item_code)
left join held_out using (fold, user_code, item_code)
semi join recommenders using (recommender)
where lists.rank <= (select max(k) from cutoffs)
