-- The folds that have users. One row per fold.
-- @table
-- users: Users who get a list in this fold.
-- hidden: Pairs hidden in this fold.
select
    fold,
    count(distinct user_code) as users,
    count(*) as hidden
from held_out
group by all
order by fold
