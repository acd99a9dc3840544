-- The history that a test user needs does not shut out most users.
-- @warning on funnel
select
    format(
        '{:,} of {:,} users have too little history to be tested{}',
        dropped, dropped + remaining,
        case
            when hidden is not null then '; lower min_train or hidden'
            when min_train > 1 then '; lower min_train'
            else ''
        end
    ) as problem
from funnel
cross join protocol
where stage = 'too little history' and dropped > 2 * remaining
