-- How alike two named recommenders' lists are. One row per ordered pair and cutoff.
-- jaccard: The mean over test users of |A and B| / |A or B|, less those with two empty lists.
with per_user as (
    select
        a,
        b,
        k,
        user_code,
        avg(shared / nullif(either, 0)) as jaccard
    from overlap
    group by all
),

one_way as (
    select
        a,
        b,
        k,
        coalesce(avg(jaccard), 0) as jaccard
    from per_user
    group by all
)

select *
from one_way
union all by name
select * rename (a as b, b as a)
from one_way
order by a, b, k
