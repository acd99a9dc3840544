-- Every list that was due, empty ones too. One row per recommender, fold and test user.
-- @table
-- length: Items in the stored list.
with filled as (
    select
        recommender,
        fold,
        user_code,
        max(rank) as length
    from lists
    group by all
)

select
    lineup.recommender,
    test_users.fold,
    test_users.user_code,
    coalesce(filled.length, 0) as length
from lineup
cross join test_users
left join filled using (recommender, fold, user_code)
