-- The split leaves someone to test on.
-- @error on held_out
with histories as (
    select
        count(*) filter (first_like) as liked,
        count(*) filter (target) as targets
    from events
    group by user_code
    having liked > 0
),

summary as (
    select
        count(*) as users,
        count(*) filter (liked >= 2) as with_two,
        sum(targets) as targets
    from histories
),

due as (
    select
        max(history) filter (repeats or not is_repeat) as most_known,
        count(*) filter (is_repeat and not repeats) as repeated
    from test_pairs
    cross join protocol
)

select
    if(users = 0, '', format('none of the {:,} users qualifies for testing: ', users))
    || case
        when users = 0 then format('core = {} removes every user; lower it', core)
        when targets = 0 then 'interactions.target and items.where leave no row to test on'
        when most_known > 0
            then format('min_train is {}, and the most that any has is {}', min_train, most_known)
        when repeated > 0
            then 'those with a history took only items that they had before; set repeats = true'
        when with_two = 0 then 'each has one item, and a test user needs two at least'
        else advice
    end as problem
from summary
cross join due
cross join shortfall
cross join protocol
where not exists (select * from held_out)
