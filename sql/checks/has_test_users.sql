-- The split leaves someone to test on.
-- @error on held_out
with histories as (
    select count(*) as items
    from feedback
    where positive
    group by user_code
),

summary as (
    select
        count(*) as users,
        max(items) as longest,
        count(*) filter (items >= 2) as with_two
    from histories
)

select
    format(
        'none of the {:,} users qualifies for testing: that takes hidden + min_train = {} items, '
        || 'and the longest history has {}. {}',
        users, hidden + min_train, longest,
        case
            when with_two = 0 then 'No setting helps: a test user needs two items at least'
            else format('With hidden = 1 and min_train = 1 under [protocol], {:,} would', with_two)
        end
    ) as problem
from summary
cross join protocol
where not exists (select * from held_out)
