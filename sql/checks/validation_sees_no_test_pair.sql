-- Tuning and hybrids neither train on nor learn from any fold's test pair.
-- @error on validation_held_out
with seen as (
    select
        user_code,
        item_code
    from validation_known
    union all
    select
        user_code,
        item_code
    from validation_held_out
)

select format('{:,} test pairs are in the validation fold', count(*)) as problem
from seen
semi join held_out using (user_code, item_code)
having count(*) > 0
