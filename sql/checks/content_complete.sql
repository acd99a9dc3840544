-- Each [[content]] entry describes nine items in ten, and none of its pages was blocked or failed.
-- @warning on content_status
with counts as (
    select
        position,
        source,
        count(*) as items,
        count(*) filter (status = 'found') as found,
        count(*) filter (status = 'absent') as absent,
        count(*) filter (status = 'blocked') as blocked,
        count(*) filter (status = 'failed') as failed
    from content_status
    group by all
)

select
    format(
        '{} describes only {:,} of the {:,} items ({:,} absent, {:,} blocked, {:,} failed); '
        || 'see content_status',
        source, found, items, absent, blocked, failed
    ) as problem
from counts
where blocked + failed > 0 or absent > items / 10
order by position
