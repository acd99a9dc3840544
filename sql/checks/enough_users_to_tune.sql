-- The validation fold has as many users as tuning needs.
-- @warning on validation.held_out
select
    format(
        'the validation fold has only {} users, too few to tune on: defaults were kept, '
        || 'and a hybrid has little to learn from', count(distinct user_code)
    ) as problem
from validation.held_out
having count(distinct user_code) < (select fewest_users from evidence)
