-- A fold is a window. Going live, it starts after all the data. One row per fold.
-- @table
select
    greatest(fold, 0) as fold,
    starts,
    ends
from windows
cross join stage
where stage = if(windows.fold < 0, 'validation', 'test')
union all
select
    0 as fold,
    timestamp 'infinity' as starts,
    timestamp 'infinity' as ends
from stage
where stage = 'live'
