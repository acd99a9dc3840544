-- No fold trains on a pair that it hides.
-- @error on training
select format('{:,} hidden pairs are in their own fold''s training', count(*)) as problem
from training
semi join held_out using (fold, user_code, item_code)
having count(*) > 0
