-- Whom the split passes over for a short history, and what to try if it tests no one. One row.
-- @private view
select
    0 as too_short,
    'none has both something to test on and something to train on' as advice
