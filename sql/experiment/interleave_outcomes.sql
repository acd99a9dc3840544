-- The items that each user took from their list of the time, by the side that placed them.
-- An item counts once a day. One row per user who has had a list.
-- @private view
with enrolled as (
    select
        user_id,
        arg_min(side, since) as side
    from served_since
    group by user_id
),

taken as (
    select
        events.user_id,
        events.item_id,
        events.time,
        lists.look
    from counted_events as events
    asof join served_since as lists on events.user_id = lists.user_id and events.time > lists.since
    where coalesce(events.value, 0) >= 0 -- a refund takes nothing from a list
),

credited as (
    select
        user_id,
        time::date as day,
        arg_min(side, time) as side
    from taken
    inner join served using (look, user_id, item_id)
    group by user_id, item_id, day
),

totals as (
    select
        user_id,
        countif(side = 'a') as for_a,
        countif(side = 'b') as for_b,
        count(distinct day) as visits
    from credited
    group by user_id
)

select
    user_id,
    side,
    coalesce(for_a, 0)::double as for_a,
    coalesce(for_b, 0)::double as for_b,
    coalesce(visits, 0) as visits
from enrolled
left join totals using (user_id)
