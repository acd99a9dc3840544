-- The test pairs, with the input's ids. One row per fold and hidden pair.
select
    held_out.fold,
    users.user_id,
    catalogue.item_id
from held_out
inner join users using (user_code)
inner join catalogue using (item_code)
