-- The validation fold is like enough to the test folds for what is learnt on it to carry over.
-- @warning on validation.held_out
with warm_in_test as (
    select distinct
        fold,
        item_code
    from training
),

pairs as (
    select
        'test' as stage,
        held_out.*,
        warm_in_test.item_code is null as is_cold
    from held_out
    left join warm_in_test using (fold, item_code)
    union all
    select
        'validation' as stage,
        *,
        item_code not in (select known.item_code from validation.training as known) as is_cold
    from validation.held_out
),

lists_due as (
    select
        stage,
        count(*) as hidden,
        any_value(history) as history,
        avg(is_cold::integer) as cold
    from pairs
    group by stage, fold, user_code
),

traits as (
    select
        stage,
        count(*) as lists_made,
        median(hidden) as hidden,
        median(history) as history,
        avg(cold) as cold
    from lists_due
    group by stage
),

findings as (
    select
        unnest([
            case
                when greatest(tuned.history / tested.history, tested.history / tuned.history) > 2.5
                    then format(
                        'its typical user has {:.0f} items to go on, against {:.0f}',
                        tuned.history, tested.history
                    )
            end,
            case
                when greatest(tuned.hidden / tested.hidden, tested.hidden / tuned.hidden) > 4
                    then format(
                        'its typical user has {:.0f} hidden, against {:.0f}',
                        tuned.hidden, tested.hidden
                    )
            end,
            case
                when abs(tuned.cold - tested.cold) > 0.15
                    then format(
                        '{:.0f}% of what it hides has no user in training, against {:.0f}%',
                        100 * tuned.cold, 100 * tested.cold
                    )
            end
        ]) as finding
    from traits as tuned
    inner join traits as tested on tuned.stage = 'validation' and tested.stage = 'test'
    inner join evidence on tuned.lists_made >= evidence.fewest_users
)

select
    format(
        'the validation fold is unlike the test: {}. Tuned settings and hybrids may not carry over',
        string_agg(finding, '; ')
    ) as problem
from findings
having count(finding) > 0
