-- Whether content had a fair trial: some content recommender had enough to go on. One row, for the
-- one that had most; none if the study has no content recommender.
-- @table
-- terms: The distinct terms that it had; null if it does not read terms.
-- covered: The share of the activities whose item it had something telling about.
-- has_terms: Whether it had five terms or more.
-- is_fair: Whether it had those, and covered four fifths of the activities.
select
    *,
    coalesce(terms >= 5, true) as has_terms,
    has_terms and covered >= 0.8 as is_fair
from content_reach
order by is_fair desc, covered desc, recommender asc
limit 1
