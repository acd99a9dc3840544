-- The pairs that lists are scored on. One row per fold and hidden pair.
-- They are the split's test pairs, for users with enough history, up to max_test_users of them.
-- @table
with eligible as (
    select test_pairs.*
    from test_pairs
    cross join protocol
    where test_pairs.history >= protocol.min_train
),

sampled as (
    select user_code
    from users
    semi join eligible using (user_code)
    cross join protocol
    qualify
        max_test_users is null
        or max_test_users >= row_number() over (
            order by md5_number_lower(concat_ws('/', seed, 'cap', user_id)), user_code
        )
)

select *
from eligible
semi join sampled using (user_code)
order by fold, user_code, item_code
