-- How much of what users took in the test folds was a newcomer's, or a repeat. One row.
-- @table
-- newcomers: Users with something to test on in some fold that knows no positive of theirs.
-- newcomer_pairs: Their share of all the test pairs.
-- newcomer_spend: Their share of the spend; null with no interactions.value.
-- repeat_pairs: The share of the other users' pairs that they had had before.
-- repeat_spend: The share of the other users' spend that went on those.
-- repeated_rows: The share of all the target rows, in any fold or none, that repeat a pair.
select
    count(distinct user_code) filter (history = 0) as newcomers,
    avg((history = 0)::integer) as newcomer_pairs,
    sum(if(history = 0, spend, 0)) / nullif(sum(spend), 0) as newcomer_spend,
    avg(is_repeat::integer) filter (history > 0) as repeat_pairs,
    sum(if(history > 0 and is_repeat, spend, 0)) / nullif(sum(spend) filter (history > 0), 0)
        as repeat_spend,
    (select 1 - countif(first_target) / countif(target) from events) as repeated_rows
from test_pairs
