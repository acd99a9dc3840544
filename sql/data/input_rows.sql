-- Every input row, with the first reason, if any, why it cannot be used. One row per input row.
-- @private view
with both_files as (
    select
        *,
        false as in_test
    from raw_interactions
    union all by name
    select
        *,
        true as in_test
    from raw_test
)

select
    user_id,
    item_id,
    time,
    in_test,
    coalesce(rating >= min_rating, min_rating is null) as positive,
    case
        when not selected then 'filtered'
        when user_id is null or item_id is null then 'id'
        when time is null and split = 'time' then 'time'
    end as unusable
from both_files
cross join protocol
