-- The events that an experiment counts: those that experiment.where picks, or else the targets.
-- Neither items.where nor protocol.core applies, as what users do during a test moves both.
-- One row per event.
-- @private view
select
    user_id,
    item_id,
    time,
    value
from input_rows
where unusable is null and time is not null and positive and coalesce(counted, target, true)
