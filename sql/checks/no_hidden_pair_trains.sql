-- No fold knows a row that it is scored on, nor a later row of that pair.
-- @error on test_pairs
select format('{:,} hidden rows are in their own fold''s training', count(*)) as problem
from known_events as known
semi join due_events as due
    on
        known.fold = due.fold
        and known.user_code = due.user_code
        and known.item_code = due.item_code
        and (known.part, known.time, known.ordinal) >= (due.part, due.time, due.ordinal)
having count(*) > 0
