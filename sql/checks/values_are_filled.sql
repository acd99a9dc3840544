-- With interactions.value, nine test pairs in ten have one.
-- @warning on test_pairs
select
    format(
        'only {:.0f}% of the test pairs have a value, and the shares of spend rest on those',
        100 * count(spend) / count(*)
    ) as problem
from test_pairs
having count(spend) between 1 and 0.9 * count(*)
