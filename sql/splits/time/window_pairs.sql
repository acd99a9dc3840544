-- The pairs that are both first seen and liked within a window. One row per window and pair.
-- @private view
select
    windows.fold,
    feedback.user_code,
    feedback.item_code
from windows
inner join feedback on windows.starts <= feedback.first_at and windows.ends > feedback.liked_at
