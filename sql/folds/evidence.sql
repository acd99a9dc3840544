-- How much evidence it takes to tune or to name a winner. One row.
-- fewest_users: With fewer users than this, either would follow noise.
select 30 as fewest_users
