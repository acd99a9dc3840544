-- Where each user's history is cut: at their last new item, or with repeats at their last row.
-- Validation cuts once more in the same way. One row per user whose history is cut.
-- @table
-- unknown_from: The time and order of the first row that the fold does not know.
-- due_until: Those of the first row that it is not scored on; null for none.
with rows_in_order as not materialized (
    select
        *,
        { 'time': time, 'ordinal': ordinal } as moment
    from events
),

-- A pair is new at its first row, which may be a view or a low rating.
chances as (
    select
        user_code,
        if(repeats, moment, min(moment) over (partition by user_code, item_code)) as moment,
        min(moment) filter (positive) over (partition by user_code) as first_liked,
        rows_in_order.moment as own_moment
    from rows_in_order
    cross join protocol
    qualify target
),

test_cuts as (
    select
        user_code,
        max(moment) as cut
    from chances
    where moment > first_liked
    group by all
),

validation_cuts as (
    select
        user_code,
        max(moment) as cut
    from chances
    inner join test_cuts using (user_code)
    where moment > first_liked and own_moment < test_cuts.cut
    group by all
)

select
    user_code,
    if(stage = 'test', test_cuts.cut, coalesce(validation_cuts.cut, test_cuts.cut)) as unknown_from,
    if(stage = 'test', null, test_cuts.cut) as due_until
from test_cuts
left join validation_cuts using (user_code)
cross join stage
where stage != 'live'
