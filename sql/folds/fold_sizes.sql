-- How many items each fold chooses among. One row per fold that has users.
-- items: The fold's candidates.
select
    fold,
    count(*) as items
from candidates
semi join folds using (fold)
group by all
