-- Every listed item is a candidate in its fold.
-- @error on best_ranks
select format('{} lists {:,} items that are not candidates', recommender, count(*)) as problem
from best_ranks
anti join candidates using (fold, item_code)
group by recommender
