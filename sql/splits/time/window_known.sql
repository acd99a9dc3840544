-- The feedback as it stood when a window started. One row per window and pair.
select
    windows.fold,
    feedback.user_code,
    feedback.item_code,
    coalesce(feedback.liked_at < windows.starts, false) as positive
from windows
inner join feedback on windows.starts > feedback.first_at
