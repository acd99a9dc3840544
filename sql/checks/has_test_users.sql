-- The split leaves someone to test on.
-- @error on held_out
with histories as (
    select
        count(*) as items,
        min(first_at) as first_at,
        max(first_at) as last_at
    from feedback
    where positive
    group by user_code
),

summary as (
    select
        count(*) as users,
        max(items) as longest,
        count(*) filter (items >= 2) as with_two,
        min(first_at)::date as first_day,
        max(last_at)::date as last_day,
        (select max(history) from test_pairs) as most_known
    from histories
)

select
    format('none of the {:,} users qualifies for testing: ', users)
    || case
        when with_two = 0 then 'each has one item, and a test user needs two at least'
        when split = 'given'
            then format(
                'that takes hidden + min_train = {} items, and the longest history has {}. '
                || 'With hidden = 1 and min_train = 1 under [protocol], {:,} would',
                hidden + min_train, longest, with_two
            )
        when most_known > 0
            then format('min_train is {}, and the most that any has is {}', min_train, most_known)
        when split = 'time'
            then format(
                'none has both a new item in a test window and an earlier one. The data runs '
                || 'from {} to {}; change dates or window_days, or use split = "given"',
                first_day, last_day
            )
        when split = 'files' then 'none has both a training pair and another pair in the test file'
        else 'none has both a cold item and another; the catalogue is too small for this split'
    end as problem
from summary
cross join protocol
where not exists (select * from held_out)
