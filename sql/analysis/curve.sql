-- How much data collaborative filtering needs: both families on shrinking samples of the users.
-- One row per size of sample. It is empty unless the study sets analysis.curve.
-- share: The share of all users in each sample.
-- users_per_item: A sample's training pairs over the items that have any, averaged.
-- collaborative: The best collaborative recommender, refitted on each sample.
-- content: The best content recommender.
-- collaborative_value: The former's primary metric, over the same test users at every size.
-- content_value: The latter's.
-- difference: The former less the latter.
with points as (
    select
        share,
        users_per_item,
        collaborative,
        content,
        count(*) as test_users,
        avg(collaborative_score) as collaborative_value,
        avg(content_score) as content_value,
        1.96 * stddev_samp(collaborative_score - content_score) / sqrt(count(*)) as margin
    from curve_scores
    group by all
)

select
    * exclude (margin),
    collaborative_value - content_value as difference,
    difference - margin as low,
    difference + margin as high
from points
order by share desc
