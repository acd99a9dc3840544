-- With no validation file, validation draws on the training file. One row per event.
-- @private view
select *
from events
where part = 0 and not exists (select * from raw_validation)
