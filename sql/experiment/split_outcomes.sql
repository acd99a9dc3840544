-- All that each user has done since their first list, whether or not it was on a list. That is
-- in value, if any event has one. One row per user who has been given a side.
-- @private view
with enrolled as (
    select
        user_id,
        arg_min(side, since) as side,
        min(since) as since
    from served_since
    group by user_id
),

totals as (
    select
        user_id,
        count(*) as events,
        fsum(value) as value,
        count(distinct time::date) as visits
    from counted_events
    inner join enrolled using (user_id)
    where time > since
    group by user_id
)

select
    user_id,
    side,
    coalesce(if((select has_value from measure), value, events), 0)::double as outcome,
    coalesce(visits, 0) as visits
from enrolled
left join totals using (user_id)
