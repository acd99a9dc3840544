-- No fold knows a row that it is scored on, nor a later row of that pair.
-- @error on test_pairs
with leaks as (
    select
        countif((known.part, known.time, known.ordinal) >= (due.part, due.time, due.ordinal))
            as leaked
    from known_events as known
    inner join due_events as due using (fold, user_code, item_code)
)

select format('{:,} hidden rows are in their own fold''s training', leaked) as problem
from leaks
where leaked > 0
