-- The pairs that lists are scored on. One row per fold and hidden pair.
-- They are the test pairs that the question is about, for some or all users with enough history.
-- @table
-- is_repeat: Whether the fold knows an earlier row of the pair, of whatever kind.
with eligible as (
    select test_pairs.*
    from test_pairs
    cross join question
    where
        history >= min_train
        and (repeats or not is_repeat)
        and (is_primary or (select bool_or(due.is_repeat) from test_pairs as due))
),

sampled as (
    select user_code
    from users
    semi join eligible using (user_code)
    cross join protocol
    cross join question
    cross join stage
    qualify
        max_users is null
        or max_users >= row_number() over (
            order by
                if(stage = 'test', md5_number_lower(concat_ws('/', seed, 'cap', user_id)), 0),
                user_code
        )
)

select *
from eligible
semi join sampled using (user_code)
order by fold, user_code, item_code
