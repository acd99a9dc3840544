-- Every test window has someone to test on.
-- @warning on folds
select
    format(
        'there is no one to test on in the window from {}',
        string_agg(starts::date, ', nor in that from ' order by starts)
    ) as problem
from split_folds
anti join folds using (fold)
having count(*) > 0
