-- Whether each hidden pair was found, at the primary K. One row per recommender and hidden pair.
-- @private view
with found as (
    select *
    from hits
    where rank <= (select k from primary_metric)
)

select
    recommender,
    held_out.*,
    found.rank is not null as is_found
from held_out
cross join lineup
left join found using (recommender, fold, user_code, item_code)
where compared
