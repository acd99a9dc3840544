-- The pairs of the training file that validate, if no file does. One row per pair.
-- @table
select *
from random_fifth
