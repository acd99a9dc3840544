-- The [users] table and the interactions spell user ids the same way.
-- @error on users
with described as (
    select distinct user_id from raw_users
    where user_id is not null
),

summary as (
    select
        count(users.user_id) as used,
        count(described.user_id) as listed,
        count(*) filter (users.user_id = described.user_id) as matched,
        min(users.user_id, 3) filter (described.user_id is null) as only_used,
        min(described.user_id, 3) filter (users.user_id is null) as only_listed
    from users
    full join described on users.user_id = described.user_id
)

select
    format(
        'only {:,} of the {:,} user ids in the interactions are in [users]. The interactions have '
        || 'ids such as {}; [users] has {}. Check users.id, and spell them the same way',
        matched, used, to_json(only_used), to_json(only_listed)
    ) as problem
from summary
where matched < least(used, listed) / 2
