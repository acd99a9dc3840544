-- Going live, the whole catalogue may be recommended. One row per item.
-- @private view
select
    0 as fold,
    item_code
from catalogue
