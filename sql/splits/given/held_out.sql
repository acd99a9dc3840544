-- Given N: a test user's fold hides N of their items. One row per hidden pair.
-- Hashes of the ids decide both, so new data leaves most of the split in place.
-- @table
with eligible as (
    select feedback.user_code
    from feedback
    where feedback.positive
    group by all
    having count(*) >= (select hidden + min_train from protocol)
),

dealt as (
    select
        user_code,
        user_id,
        (md5_number_lower(concat_ws('/', seed, 'fold', user_id)) % folds::ubigint)::integer as fold
    from eligible
    inner join users using (user_code)
    cross join protocol
)

select
    dealt.fold,
    dealt.user_code,
    feedback.item_code
from dealt
inner join feedback using (user_code)
inner join catalogue using (item_code)
cross join protocol
where feedback.positive
qualify row_number() over (
    partition by dealt.user_code
    order by md5_number_lower(concat_ws('/', seed, 'pair', user_id, item_id)), feedback.item_code
) <= protocol.hidden
