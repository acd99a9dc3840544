-- The named recommenders' and yardsticks' lists, cut at the primary K. One row per listed item.
select lists.*
from lists
inner join lineup using (recommender)
where lineup.variant_of is null and lists.rank <= (select k from primary_metric)
