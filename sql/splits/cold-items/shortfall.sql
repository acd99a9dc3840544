-- Whom the split passes over for a short history, and what to try if it tests no one. One row.
-- @private view
select
    0 as too_short,
    'none has both a cold item and another; the catalogue is too small for this split' as advice
