-- The share of users' events that are on the lists of the verdict's choice, in the test. One row.
-- @private view
with caught as (
    select count(*) / (select count(*) from held_out) as share
    from hits
    where recommender = (select choice from choice) and rank <= (select k from primary_metric)
)

-- Where lists hold only what is new to a user, no repeat is on one.
select share * if(repeats, 1, 1 - repeated_rows) as share
from caught
cross join question
cross join demand
