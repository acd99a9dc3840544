-- The validation fold has as many users as tuning and learnt hybrids need.
-- @warning on validation.held_out
select
    format(
        'the validation fold has only {} users, too few to tune on: defaults were kept, '
        || 'and hybrids weigh their members equally', count(distinct user_code)
    ) as problem
from validation.held_out
having count(distinct user_code) < (select fewest_users from evidence)
