-- What goes live if the study names nothing: the verdict's choice, or if that cannot be refitted
-- the best that can. One row.
-- @private table
select recommender
from leaderboard
inner join abilities using (recommender)
cross join choice
where can_refit
order by recommender != choice, place
limit 1
