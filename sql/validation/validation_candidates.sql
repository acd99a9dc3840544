-- What the validation fold may recommend: the whole catalogue. One row per item.
-- @private view
select
    0 as fold,
    item_code
from catalogue
