-- The users and items that the core setting removes: those with fewer positive pairs than that,
-- again and again until none is left. One row per user or item; the other id is blank.
-- @private table
with recursive pairs as materialized ( -- noqa: PRS
    select distinct
        user_id,
        item_id
    from input_rows
    semi join protocol on core > 1
    where positive and unusable is null
),

removed (user_id, item_id) using key (user_id, item_id) as (
    select '', ''
    union all
    (
        with kept as (
            select *
            from pairs
            anti join recurring.removed as users_removed using (user_id)
            anti join recurring.removed as items_removed using (item_id)
        )

        select
            coalesce(user_id, ''),
            coalesce(item_id, '')
        from kept
        group by grouping sets (user_id, item_id)
        having count(*) < (select core from protocol)
    )
)

select *
from removed
where user_id != item_id
