-- The interactions and the items file spell item ids the same way.
-- Either may cover only part of the other, but not both; nor may many differ only in form.
-- @error on catalogue
with used as (
    select distinct item_id from usable_rows
),

described as (
    select distinct item_id from raw_items
    where item_id is not null
),

ids as (
    select
        item_id,
        used.item_id is not null as is_used,
        described.item_id is not null as is_described,
        regexp_replace(lower(item_id), '^0+|\.0+$', '', 'g') as loosely
    from used
    full join described using (item_id)
),

respelled as (
    select
        min(item_id) filter (is_used) as as_used,
        min(item_id) filter (is_described) as as_described
    from ids
    where is_used != is_described
    group by loosely
    having as_used is not null and as_described is not null
),

summary as (
    select
        count(*) filter (is_used) as used,
        count(*) filter (is_described) as described,
        count(*) filter (is_used and is_described) as matched,
        min(item_id, 3) filter (not is_described) as only_used,
        min(item_id, 3) filter (not is_used) as only_described
    from ids
),

near_misses as (
    select
        count(*) as near,
        min(as_used, 3) as near_used,
        arg_min(as_described, as_used, 3) as near_described,
        bool_or(ltrim(as_used, '0') = ltrim(as_described, '0')) is true as lost_zeros
    from respelled
)

select
    format(
        'only {:,} of the {:,} item ids in the interactions ({:.0f}%) are among the items. '
        || 'The interactions have ids such as {}; the items have {}',
        matched, used, 100 * matched / used,
        to_json(coalesce(near_used, only_used)), to_json(coalesce(near_described, only_described))
    ) as finding,
    'Spell them the same way, in the files or with a query in place of path' || if(
        lost_zeros,
        '. This one takes off leading zeros, with your own ID and FILE: '
        || 'query = "select * replace (ltrim(ID, ''0'') as ID) from ''FILE''"',
        ''
    ) as advice,
    finding || '. ' || advice as problem,
    lost_zeros
from summary
cross join near_misses
where matched < least(used, described) / 2 or near > used / 100
