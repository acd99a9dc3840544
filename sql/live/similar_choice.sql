-- What makes the similar items if the study names nothing: the best at "more like this", or with
-- no order the best overall that can go by one item. A baseline is like nothing. One row.
-- @private table
select recommender
from leaderboard
inner join abilities using (recommender)
left join more_like_this using (recommender)
where scores_items and leaderboard.family != 'baseline'
order by more_like_this.place, leaderboard.place
limit 1
