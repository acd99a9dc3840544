-- What would ship: accuracy at the primary K for all the windows' users, newcomers included, with
-- short lists filled as in `recsys export live`. One row per recommender; none but under time.
-- @table
-- spend_share: The share of all their spend that the lists caught.
with means as (
    select
        recommender,
        k,
        count(*) as test_users,
        avg(columns(* exclude (recommender, k, user_code)))
    from everyone.user_metrics
    group by recommender, k
)

select
    means.*,
    caught.share as spend_share
from means
left join everyone.spend as caught using (recommender, k)
order by value desc, recommender asc
