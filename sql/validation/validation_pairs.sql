-- The validation fold hides a fifth, at least one, of what no test fold hides from each user.
-- One row per pair.
-- @private table
with remaining as (
    select
        user_code,
        item_code,
        count(*) over (partition by user_code) as items
    from feedback
    anti join test_pairs using (user_code, item_code)
    where positive
)

select
    user_code,
    item_code
from remaining
inner join users using (user_code)
inner join catalogue using (item_code)
cross join protocol
where items >= 2
qualify row_number() over (
    partition by user_code
    order by md5_number_lower(concat_ws('/', seed, 'validation', user_id, item_id)), item_code
) <= greatest(1, items // 5)
