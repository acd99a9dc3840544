-- How alike the lists of the best collaborative and the best content recommender are, as means
-- over seeds. Failing those, it takes the best of the others. One row per study with two.
-- @table
with of_families as (
    select
        *,
        family in ('collaborative', 'content')
        and row_number() over (partition by study, family order by place) = 1 as leads_family
    from mean_leaderboard
    semi join recommenders using (study, recommender)
),

chosen as (
    select *
    from of_families
    qualify row_number() over (partition by study order by leads_family desc, place asc) <= 2
),

pairs as (
    select
        study,
        first(recommender order by family != 'collaborative', place) as a,
        last(recommender order by family != 'collaborative', place) as b
    from chosen
    group by study
)

select
    study,
    a,
    b,
    k,
    jaccard,
    only_a,
    shared,
    only_b
from pairs
inner join primary_metric using (study)
inner join mean_jaccard using (study, a, b, k)
inner join mean_intersection using (study, a, b, k)
