-- The history that a test user needs does not shut out most users.
-- @warning on funnel
select
    format(
        '{:,} of {:,} users have too little history to be tested; lower min_train or hidden',
        dropped, dropped + remaining
    ) as problem
from funnel
where stage = 'too little history' and dropped > 2 * remaining
