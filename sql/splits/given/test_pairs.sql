-- Given N: a test user's fold hides N of their items. One row per fold and pair.
-- Hashes of the ids decide both, so new data leaves most of the split in place.
-- @table
with histories as (
    select
        user_code,
        count(*) as items
    from feedback
    where positive
    group by all
),

dealt as (
    select
        user_code,
        user_id,
        items - hidden as history,
        (md5_number_lower(concat_ws('/', seed, 'fold', user_id)) % folds::ubigint)::integer as fold
    from histories
    inner join users using (user_code)
    cross join protocol
    where items >= hidden + min_train
)

select
    dealt.fold,
    dealt.user_code,
    feedback.item_code,
    dealt.history
from dealt
inner join feedback using (user_code)
inner join catalogue using (item_code)
cross join protocol
where feedback.positive
qualify row_number() over (
    partition by dealt.user_code
    order by md5_number_lower(concat_ws('/', seed, 'pair', user_id, item_id)), feedback.item_code
) <= protocol.hidden
