-- What recommenders learn from. One row per fold and known positive pair.
select
    fold,
    user_code,
    item_code
from known_events
where first_like
