-- The lists to serve, made from all the data. One row per user and rank.
-- @table
-- user_id: The user's id, as in the input. Null marks the list for visitors who are not known.
-- fallback: Whether the item is from trending, or with no times the bestsellers, to fill the list.
-- recommender: The recommender whose list the item is from; null for unknown visitors.
-- side: In an experiment, the side that placed the item: a or b.
with coded as (
    select * from live.assigned
    union all by name
    select
        place as rank,
        item_code,
        true as fallback
    from live.fallback_items
    where place <= (select k from live.cutoffs)
)

select
    user_id,
    rank::integer as rank,
    item_id,
    score,
    fallback,
    recommender,
    side
from coded
left join users using (user_code)
inner join catalogue using (item_code)
order by user_id asc nulls first, rank asc
