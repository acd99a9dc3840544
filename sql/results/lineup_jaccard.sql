-- The jaccard view, with the yardsticks too. One row per ordered pair and cutoff.
-- @table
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
