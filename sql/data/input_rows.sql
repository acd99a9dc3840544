-- Every input row, with the first reason, if any, why it cannot be used. One row per input row.
-- @private view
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
from raw_rows
cross join protocol
