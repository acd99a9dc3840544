-- How well known each candidate is in training. One row per fold and candidate.
-- @table
-- popularity: The item's users in the fold's training.
-- band: cold, with no users; head, among the most popular fifth of the rest; or tail.
with audiences as (
    select
        fold,
        item_code,
        count(*) as users
    from training
    group by all
)

select
    fold,
    item_code,
    coalesce(users, 0) as popularity,
    case
        when popularity = 0 then 'cold'
        when popularity > quantile_disc(nullif(popularity, 0), 0.8) over (partition by fold)
            then 'head'
        else 'tail'
    end as band
from candidates
semi join folds using (fold)
left join audiences using (fold, item_code)
