-- Where the input went, from rows read to test users. One row per stage.
-- step: The stage's place in the funnel.
-- unit: What the stage counts.
-- stage: What happens there. The first stage of each unit is its total.
-- dropped: How many leave at this stage; null for a total.
-- remaining: How many are left after it.
with tested as (
    select
        count(distinct user_code) as with_test_pairs,
        count(distinct user_code) filter (history >= min_train) as eligible
    from test_pairs
    cross join protocol
),

scored as (
    select
        count(distinct user_code) as sampled,
        count(*) as pairs,
        count(candidates.item_code) as reachable
    from held_out
    left join candidates using (fold, item_code)
),

stages as (
    select
        case when split = 'given' then users else with_test_pairs end as with_something,
        [
            ('rows', 'read', rows_read),
            ('rows', 'filtered by where', rows_read - filtered),
            ('rows', 'no user or item id', rows_read - filtered - no_id),
            ('rows', 'no time', rows_read - filtered - no_id - no_time),
            ('rows', 'below the rating', rows_read - filtered - no_id - no_time - not_positive),
            ('rows', 'repeats merged', activities),
            ('item rows', 'read', item_rows),
            ('item rows', 'no item id', item_rows - item_rows_no_id),
            ('item rows', 'repeats merged', items_described),
            ('items', 'in the catalogue', dataset_stats.catalogue),
            ('items', 'without text', items_with_text),
            ('users', 'read', users_read),
            ('users', 'no positive', users),
            ('users', 'nothing to test on', with_something),
            ('users', 'too little history', eligible),
            ('users', 'over max_test_users', sampled),
            ('test pairs', 'hidden', pairs),
            ('test pairs', 'out of every recommender''s reach', reachable)
        ]::struct(unit varchar, stage varchar, remaining bigint)[] as listed
    from input_counts
    cross join dataset_stats
    cross join protocol
    cross join tested
    cross join scored
),

numbered as (
    select
        generate_subscripts(listed, 1) as step,
        unnest(listed, recursive := true) -- noqa: AL03
    from stages
)

select
    step,
    unit,
    stage,
    lag(remaining) over (partition by unit order by step) - remaining as dropped,
    remaining
from numbered
order by step
