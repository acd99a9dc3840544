-- If max_test_users leaves users out, those who were tested are enough for a verdict.
-- @warning on verdict
select
    format(
        'max_test_users left out {:,} of {:,} test users; raise it, and the data may tell',
        dropped, dropped + remaining
    ) as problem
from funnel
cross join verdict
where stage = 'over max_test_users' and dropped > 0 and outcome = 'cannot tell'
