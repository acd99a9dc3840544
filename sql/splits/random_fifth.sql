-- For a split's validation fold: a fifth, at least one, of what no test fold hides from each user.
-- The split defines untested_events. One row per pair; none at any other stage.
-- @private view
with remaining as (
    select
        user_code,
        item_code,
        first_target,
        count(*) filter (first_like) over (partition by user_code) as liked,
        count(*) filter (first_target) over (partition by user_code) as targets
    from untested_events
    semi join stage on stage = 'validation'
)

select
    user_code,
    item_code
from remaining
inner join users using (user_code)
inner join catalogue using (item_code)
cross join protocol
where first_target and liked >= 2
qualify row_number() over (
    partition by user_code
    order by md5_number_lower(concat_ws('/', seed, 'validation', user_id, item_id)), item_code
) <= greatest(1, targets // 5)
