-- Each user's accuracy, averaged over their folds. One row per recommender, cutoff and test user.
-- ap: The same as map: for one user, that is average precision.
select
    * exclude (value) rename (map as ap),
    map
from user_metrics
