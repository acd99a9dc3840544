-- How many items each fold chooses among. One row per fold.
-- items: The fold's candidates.
select
    fold,
    count(*) as items
from candidates
group by all
