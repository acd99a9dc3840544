-- What some users had, what was hidden from them and what they were offered, in each one's last
-- test fold. One row per user and item shown.
-- @macro user_codes
-- part: history, with the latest first; hidden; or list.
-- recommender: Whose list the item is on.
-- hit: Whether the fold hid this item from this user.
with picked as (
    select
        user_code,
        max(fold) as fold
    from test_users
    where list_contains(user_codes, user_code)
    group by all
),

past as (
    select
        fold,
        user_code,
        item_code,
        max(time) as time,
        max(ordinal) as ordinal
    from known_events
    semi join picked using (fold, user_code)
    -- The range spares a scan of all users.
    where positive and user_code between list_min(user_codes) and list_max(user_codes)
    group by all
),

shown as (
    select
        'history' as part,
        fold,
        user_code,
        row_number() over (partition by user_code order by time desc, ordinal desc, item_code asc)
            as rank,
        item_code,
        time
    from past
    union all by name
    select
        'hidden' as part,
        fold,
        user_code,
        row_number() over (partition by fold, user_code order by item_code) as rank,
        item_code
    from held_out
    semi join picked using (fold, user_code)
    union all by name
    select
        'list' as part,
        recommender,
        fold,
        user_code,
        rank,
        item_code
    from top_lists
    semi join picked using (fold, user_code)
)

select
    user_code,
    fold,
    part,
    recommender,
    rank,
    item_id,
    title,
    time,
    held_out.item_code is not null as hit
from shown
inner join titles using (item_code)
left join held_out using (fold, user_code, item_code)
order by user_code, part, recommender, rank
