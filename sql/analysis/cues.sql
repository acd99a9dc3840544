-- The training items for which recommenders make a "more like this" list. One row per item.
-- @private table
select distinct
    fold,
    cue
from next_items
