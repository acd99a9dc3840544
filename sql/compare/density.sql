-- The winning family against the data's density. One row per study.
-- @table
-- collaborative_value: The best collaborative recommender's primary metric, as a mean over seeds.
-- content_value: The same for the best content recommender.
-- ratio: The former over the latter; null if a family is missing or content scores 0.
-- lowest: The lowest ratio of any seed.
-- highest: The highest.
-- winning_family: The family that every seed's own test finds clearly ahead; null if none is.
with over_seeds as (
    select
        study,
        avg(collaborative_value) as collaborative_value,
        avg(content_value) as content_value,
        min(collaborative_value / nullif(content_value, 0)) as lowest,
        max(collaborative_value / nullif(content_value, 0)) as highest,
        if(
            count(winning_family) = count(*) and count(distinct winning_family) = 1,
            min(winning_family),
            null
        ) as winning_family
    from families
    group by study
)

select
    study,
    mean_users_per_item,
    sparsity,
    measure,
    collaborative_value,
    content_value,
    collaborative_value / nullif(content_value, 0) as ratio,
    lowest,
    highest,
    winning_family
from over_seeds
inner join dataset_stats using (study)
inner join primary_metric using (study)
order by mean_users_per_item, study
