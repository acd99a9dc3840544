-- Tuning and hybrids neither train on nor learn from a row that any test fold is scored on.
-- @error on validation.held_out
with seen as (
    select * from validation.known_events
    union all
    select * from validation.due_events
)

select format('{:,} test rows are in the validation fold', count(*)) as problem
from seen
semi join due_events as due
    on
        seen.user_code = due.user_code
        and seen.item_code = due.item_code
        and (seen.part, seen.time, seen.ordinal) >= (due.part, due.time, due.ordinal)
having count(*) > 0
