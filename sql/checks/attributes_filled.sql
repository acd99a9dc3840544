-- Every attribute has a value for some item.
-- @warning on fill_rates
select format('no item has a value for the attribute "{}"', attribute) as problem
from fill_rates
where filled = 0
order by attribute
