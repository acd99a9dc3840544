-- No list holds an item that the exclude setting keeps off it.
-- @error on lists
select format('{} lists {:,} excluded items', recommender, count(*)) as problem
from lists
semi join excluded using (fold, user_code, item_code)
group by recommender
