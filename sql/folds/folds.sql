-- The folds that have users. One row per fold.
-- @table
-- users: Users who get a list in this fold.
-- hidden: Pairs hidden in this fold.
select
    fold,
    count(distinct user_code) as users,
    count(*) as hidden,
    starts,
    ends
from held_out
inner join split_folds using (fold)
group by all
order by fold
