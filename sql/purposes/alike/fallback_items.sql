-- What fills a short list. One row per item.
-- @private view
select *
from live.fallback_items
