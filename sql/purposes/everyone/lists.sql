-- The lists as they would go live. One row per recommender, fold, user and rank.
-- @private view
select * exclude (fallback)
from filled_lists
