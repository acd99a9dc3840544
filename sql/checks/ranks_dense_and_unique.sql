-- Each list's ranks are 1, 2, 3 and so on, each once.
-- Sums of hashes compare the sets of ranks in one pass, with no sort.
-- @error on lists
with per_list as (
    select
        recommender,
        count(*) as length,
        sum(hash(rank::integer) >> 32) as digest
    from lists
    group by recommender, fold, user_code
),

lengths as (
    select unnest(generate_series(1, max(length))) as length from per_list
),

expected as (
    select
        length,
        sum(hash(length::integer) >> 32) over (order by length) as digest
    from lengths
)

select format('{} has {:,} lists with a gap or a repeat', recommender, count(*)) as problem
from per_list
anti join expected using (length, digest)
group by recommender
