-- What an experiment would have had to go on, had it run for the data's last weeks. A user joins
-- on the day after their first event. One row per length that the data covers; none with no times.
-- @private table
-- mean: The mean outcome per user, with those who did nothing.
-- spread: Its standard deviation.
with joined as (
    select
        user_id,
        min(time)::date as first_day,
        max(time)::date as last_day
    from input_rows
    where unusable is null and time is not null
    group by user_id
),

span as (
    select
        min(first_day) as starts,
        max(last_day) as ends
    from joined
),

daily as (
    select
        user_id,
        ends - time::date as days_ago,
        count(*) filter (coalesce(value, 0) >= 0) as events,
        fsum(value) as value
    from counted_events
    inner join joined using (user_id)
    cross join span
    where time::date > greatest(first_day, ends - 26 * 7)
    group by all
),

weekly as (
    select
        user_id,
        days_ago // 7 as weeks_ago,
        sum(events) as events,
        fsum(value) as value,
        count(*) as visits
    from daily
    group by all
),

enrolled as (
    select count(*) filter (first_day < ends) as users
    from joined
    cross join span
),

lengths as (
    select
        weeks,
        users
    from unnest([1, 2, 3, 4, 6, 8, 13, 18, 26]) as tried (weeks)
    cross join span
    cross join enrolled
    where weeks * 7 <= ends - starts
),

totals as (
    select
        weeks,
        sum(events) as events,
        if((select has_value from measure), sum(value), sum(events)) as outcome,
        sum(visits) as visits
    from weekly
    inner join lengths on weeks_ago < weeks
    group by weeks, user_id
)

select
    weeks,
    users,
    coalesce(sum(events), 0)::bigint as events,
    coalesce(sum(visits), 0)::bigint as visits,
    round(coalesce(sum(outcome), 0) / users, 9) as mean,
    round(sqrt(greatest(sum(outcome ^ 2) / users - (sum(outcome) / users) ^ 2, 0)), 9) as spread
from lengths
left join totals using (weeks)
group by weeks, users
order by weeks
