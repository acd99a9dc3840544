-- Some row has both ids and counts as positive.
-- @error on events
select
    case
        when count(*) = 0 then 'the interactions have no row with both a user and an item'
        else format(
            'none of the {:,} interactions reaches interactions.min_rating = {}',
            count(*), any_value(protocol.min_rating)
        )
    end as problem
from events
cross join protocol
having count(*) filter (events.positive) = 0
