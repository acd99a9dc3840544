-- The groups of [users] segments. One row per test user and column.
-- Many different numbers are cut into quarters. Groups that are too small to judge, or not among a
-- column's twelve largest, are pooled; so a column of names shows no name.
-- @table
with tested as (
    select
        user_code,
        user_id
    from users
    semi join test_users using (user_code)
),

named as (
    select distinct segment_by from raw_users
),

given as (
    select
        user_code,
        segment_by,
        if(count(distinct segment) > 1, '(several)', min(segment)) as given_value,
        try_cast(given_value as double) as amount
    from tested
    cross join named
    left join raw_users using (user_id, segment_by)
    group by all
),

quartered as (
    select
        *,
        count(distinct amount) over per_column > 12
        and count(amount) over per_column >= 0.9 * count(given_value) over per_column as is_scale,
        least(3, floor(4 * percent_rank() over by_amount)) as quarter
    from given
    window
        per_column as (partition by segment_by),
        by_amount as (partition by segment_by, amount is null order by amount)
),

labelled as (
    select
        user_code,
        segment_by,
        case
            when is_scale and amount is not null
                then concat(
                    arg_min(given_value, amount) over per_quarter, ' to ',
                    arg_max(given_value, amount) over per_quarter
                )
            else coalesce(given_value, '(unknown)')
        end as label
    from quartered
    window per_quarter as (partition by segment_by, amount is null, quarter)
),

large as (
    select
        segment_by,
        label,
        label as segment
    from labelled
    group by segment_by, label
    having count(*) >= (select fewest_users from evidence)
    qualify row_number() over (partition by segment_by order by count(*) desc, label asc) <= 12
)

select
    user_code,
    segment_by,
    coalesce(segment, '(all others)') as segment
from labelled
left join large using (segment_by, label)
