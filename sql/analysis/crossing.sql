-- Where the curve's lead first passes from collaborative filtering to content. One row, or none.
-- users_per_item: The crossing point, interpolated on a log scale.
with steps as (
    select
        share,
        difference,
        ln(users_per_item) as density,
        lead(difference) over shrinking as next_difference,
        lead(ln(users_per_item)) over shrinking as next_density
    from curve
    window shrinking as (order by share desc)
)

select
    exp(density + (next_density - density) * difference / (difference - next_difference))
        as users_per_item
from steps
where difference > 0 and next_difference <= 0
order by share desc
limit 1
