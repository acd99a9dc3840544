-- Every input row, with the first reason, if any, why it cannot be used. One row per input row.
-- @private view
select
    raw_rows.*,
    coalesce(rating >= min_rating, min_rating is null) as positive,
    case
        when not selected then 'filtered'
        when user_id is null or item_id is null then 'id'
        when time is null and ordered_by = 'time' then 'time'
        when ordinal is null and ordered_by = 'order' then 'time'
    end as unusable
from raw_rows
cross join protocol
