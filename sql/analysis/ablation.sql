-- What each attribute gives alone. One row per ablation variant.
-- attribute: The one attribute that the variant reads.
-- share: Its primary metric over that of the recommender with all its attributes.
with means as (
    select
        recommender,
        avg(value) as value
    from user_scores
    group by all
)

select
    lineup.variant_of,
    lineup.recommender,
    lineup.attributes[1] as attribute,
    alone.value,
    alone.value / nullif(whole.value, 0) as share
from lineup
inner join means as alone using (recommender)
inner join means as whole on lineup.variant_of = whole.recommender
order by lineup.position
