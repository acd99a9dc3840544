-- What is kept off the lists. With repeats, that is only what a user has disliked.
-- One row per fold, test user and item.
with own as not materialized (
    select known_events.*
    from known_events
    semi join test_users using (fold, user_code)
    where item_code is not null
)

select
    fold,
    user_code,
    item_code
from own
cross join protocol
cross join question
where
    not question.repeats
    and case exclusion when 'rated' then first_row when 'trained' then first_like end
union all
select
    fold,
    user_code,
    item_code
from own
semi join question on repeats
semi join protocol on exclusion = 'rated'
group by all
having not bool_or(positive)
