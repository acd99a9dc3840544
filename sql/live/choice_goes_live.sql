-- The verdict's choice can be refitted, and so can go live.
-- @warning on live_choice
select
    format(
        'the verdict chooses {}, which is made from imported lists and cannot be refitted, so the '
        || 'live lists come from {}, the best that can',
        choice, recommender
    )
from live_choice
cross join choice
where recommender != choice
