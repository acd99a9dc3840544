-- The paper's question: collaborative or content? One row.
-- It is judged on what is new to a user, as far as the split allows.
-- @table
-- collaborative: The best collaborative recommender.
-- content: The best content recommender.
-- collaborative_value: The former's primary metric.
-- content_value: The latter's.
with both_questions as (
    select * from family_lead
    union all
    select * from other.family_lead
)

select *
from both_questions
order by test_users > 0 desc, collaborative is null or content is null asc, question = 'new' desc
limit 1
