-- The items without their codes, so that a new seed reads no content again. One row per item.
-- @private table
select item_id
from catalogue
