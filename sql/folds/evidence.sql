-- How much evidence it takes to tune, to learn a hybrid or to name a winner. One row.
-- fewest_users: With fewer users than this, any of them would follow noise.
select 30 as fewest_users
