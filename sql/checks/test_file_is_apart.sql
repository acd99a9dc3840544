-- No pair of the test file is in the training file too.
-- @warning on feedback
with in_both as (
    select
        user_id,
        item_id
    from raw_test
    where user_id is not null and item_id is not null
    intersect
    select
        user_id,
        item_id
    from events
    where not in_test
)

select format('{:,} pairs are in both files; they train, and are not tested', count(*)) as problem
from in_both
having count(*) > 0
