-- Each candidate's users in training. One row per fold and candidate.
-- @private view
select
    fold,
    item_code,
    count(training.user_code) as popularity
from candidates
left join training using (fold, item_code)
group by all
