-- Where the input went, from rows read to test users. One row per stage.
-- step: The stage's place in the funnel.
-- unit: What the stage counts.
-- stage: What happens there. The first stage of each unit is its total.
-- dropped: How many leave at this stage; null for a total.
-- remaining: How many are left after it.
with due as (
    select
        user_code,
        history,
        min_train,
        repeats or not is_repeat as is_asked
    from test_pairs
    cross join protocol
),

tested as (
    select
        count(distinct user_code) as with_test_pairs,
        count(distinct user_code) filter (is_asked) as asked,
        count(distinct user_code) filter (is_asked and history >= least(min_train, 1))
            as with_history,
        count(distinct user_code) filter (is_asked and history >= min_train) as eligible
    from due
),

scored as (
    select
        count(distinct user_code) as sampled,
        count(*) as pairs,
        count(candidates.item_code) as reachable
    from held_out
    left join candidates using (fold, item_code)
),

offered as (
    select
        countif(listable) as listable_items,
        exists(select 1 from fill_rates) as has_content
    from catalogue
),

stages as (
    select
        [
            ('rows', 'read', rows_read),
            ('rows', 'filtered by where', rows_read - filtered),
            ('rows', 'no user or item id', rows_read - filtered - no_id),
            ('rows', 'no time', rows_read - filtered - no_id - no_time),
            ('rows', 'below the rating', rows_read - filtered - no_id - no_time - not_positive),
            ('rows', 'outside the core', positives),
            ('rows', 'repeats merged', activities),
            ('rows to test on', 'positive', positives),
            ('rows to test on', 'not a target', targets),
            ('rows to test on', 'removed by items.where', (select countif(target) from events)),
            ('item rows', 'read', item_rows),
            ('item rows', 'no item id', item_rows - item_rows_no_id),
            ('item rows', 'repeats merged', items_described),
            ('items', 'in the catalogue', dataset_stats.catalogue),
            ('items', 'removed by items.where', listable_items),
            ('items', 'without text', if(has_content, items_with_text, listable_items)),
            ('users', 'read', users_read),
            ('users', 'outside the core', (select count(*) from users)),
            ('users', 'no positive', users),
            ('users', 'nothing to test on', with_test_pairs + too_short),
            ('users', 'only repeats', asked + too_short),
            ('users', 'newcomers', with_history + too_short),
            ('users', 'too little history', eligible),
            ('users', 'over max_test_users', sampled),
            ('test pairs', 'hidden', pairs),
            ('test pairs', 'out of every recommender''s reach', reachable)
        ]::struct(unit varchar, stage varchar, remaining bigint)[] as listed
    from input_counts
    cross join dataset_stats
    cross join shortfall
    cross join tested
    cross join scored
    cross join offered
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
qualify
    unit != 'rows to test on'
    or min(remaining) over (partition by unit) < max(remaining) over (partition by unit)
order by step
