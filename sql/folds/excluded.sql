-- What the exclude setting keeps off the lists. One row per fold, test user and item.
select
    known.fold,
    known.user_code,
    known.item_code
from known
semi join test_users using (fold, user_code)
cross join protocol
where protocol.exclusion = 'rated' or (protocol.exclusion = 'trained' and known.positive)
