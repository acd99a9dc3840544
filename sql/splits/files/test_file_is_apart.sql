-- No pair of the test file is in the training file too, unless repeats are tested.
-- @warning on test_pairs
select format('{:,} pairs are in both files; they train, and are not tested', count(*)) as problem
from test_pairs
semi join protocol on not repeats
where is_repeat
having count(*) > 0
