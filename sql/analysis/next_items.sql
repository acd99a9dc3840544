-- What "more like this" is tested on: a user's first hidden items, and the item just before them.
-- One row per user and next item, for at most 5,000 users of the last fold; none with no order.
-- @private table
with sampled as (
    select
        fold,
        user_code
    from test_users
    semi join protocol on has_order
    where fold = (select max(fold) from folds)
    order by user_code
    limit 5000
),

known as (
    select
        fold,
        user_code,
        item_code,
        { 'time': time, 'ordinal': ordinal } as moment
    from known_events
    semi join sampled using (fold, user_code)
    where positive
),

due as (
    select distinct
        fold,
        user_code,
        item_code,
        { 'time': time, 'ordinal': ordinal } as moment
    from due_events
    semi join sampled using (fold, user_code)
    semi join held_out using (fold, user_code, item_code)
    where target
),

started as (
    select
        user_code,
        min(moment) as since
    from known
    group by user_code
),

following as (
    select due.*
    from due
    inner join started using (user_code)
    where moment >= since
    qualify moment = min(moment) over (partition by user_code)
),

-- Of several items in the last basket, the code picks one, and codes are in a seeded order.
preceding as (
    select
        user_code,
        arg_max(known.item_code, (known.moment, known.item_code)) as cue
    from known
    inner join following using (user_code)
    where known.moment <= following.moment
    group by user_code
)

select
    fold,
    user_code,
    cue,
    item_code
from following
inner join preceding using (user_code)
where cue != item_code
