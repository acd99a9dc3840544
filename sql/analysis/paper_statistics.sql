-- The data beside Glauber and Loula's Table 1. One row per property.
-- property: A column of dataset_stats.
-- ours: This study's figure.
-- paper: The published figure; null unless the data is MovieLens-1M as the paper had it.
with published (property, figure) as (
    values
    ('users', 6038),
    ('items', 3533),
    ('activities', 575279),
    ('item_user_ratio', 0.5847),
    ('mean_items_per_user', 95.2764),
    ('mean_users_per_item', 162.8301),
    ('max_items_per_user', 1435),
    ('max_users_per_item', 2853),
    ('min_items_per_user', 1),
    ('min_users_per_item', 1),
    ('sparsity', 0.9730)
),

as_numbers as (
    select columns(*)::double from dataset_stats
),

own as (
    unpivot as_numbers on columns(*) into name property value ours
)

select
    property,
    ours,
    case when (users, activities) = (6038, 575281) then figure::double end as paper
from own
left join published using (property)
cross join dataset_stats
order by list_position(json_keys(to_json(dataset_stats)), property)
