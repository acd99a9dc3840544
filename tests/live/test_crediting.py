"""Drafting, crediting and the interval, on lists and events small enough to check by eye."""

import numpy as np
import polars as pl
import pytest

from pipelines.live.crediting import Figures, user_outcomes
from pipelines.warehouse.database import Database
from recsys.interleaving import team_draft


@pytest.mark.parametrize(
    ("design", "expected"), [("split", (2 + 4 + 8 + 16 - 3, 5)), ("interleave", (2, 1, 3))]
)
def test_an_event_counts_for_the_last_list_that_came_before_it(design, expected):
    """The sides swap x and y on day 20, in lists that had read an event dated day 21.

    A refund lowers a user's value, and takes nothing from a list.
    """
    with Database() as db:
        db.run(
            """
            create macro on_day(n) as timestamp '2024-01-01' + to_days(n);
            create view measure as select true as has_value;
            create table served as
            select look, on_day(10 * look) as published_at, on_day(known) as known_until,
                'ann' as user_id, rank, item_id, side
            from (values (1, 0, 1, 'x', 'a'), (1, 0, 2, 'y', 'b'), (2, 21, 1, 'y', 'a'),
                (2, 21, 2, 'x', 'b')) as lists (look, known, rank, item_id, side);
            create table counted_events as
            select 'ann' as user_id, item_id, on_day(n) as time, value::double as value
            from (values ('x', 10, 1), ('x', 11, 2), ('z', 12, 4), ('x', 21, 8), ('x', 22, 16),
                ('y', 23, -3)) as events (item_id, n, value)
            """
        )
        assert user_outcomes(db, design).rows() == [("ann", "a", *expected)]


def test_team_draft_is_the_plain_loop():
    rng = np.random.default_rng(0)
    lists = rng.permuted(np.tile(np.arange(8), (2, 200, 1)), axis=2)[:, :, :5]
    lists[np.arange(5) >= rng.integers(0, 6, (2, 200, 1))] = -1
    coins = rng.integers(0, 2**64, 200, np.uint64)
    teams, positions = team_draft(lists, coins)
    for user in range(200):
        placed = {}
        for place in range(5):
            due = (int(coins[user]) >> place // 2) % 2 ^ place % 2
            free = [
                (t, i) for t in (due, 1 - due) for i in lists[t, user] if i not in {-1, *placed}
            ]
            if free:
                placed[free[0][1]] = free[0][0]
        picks = zip(teams[user], positions[user], strict=True)
        assert [(lists[t, user, at], t) for t, at in picks if at >= 0] == [*placed.items()]


def split(on_a, on_b):
    sides = ["a"] * len(on_a) + ["b"] * len(on_b)
    outcomes = pl.DataFrame({"side": sides, "outcome": [*on_a, *on_b]}, strict=False)
    return Figures.of("split", outcomes.with_columns(visits=pl.col("outcome").sign()))


def test_a_few_huge_orders_make_no_winner():
    assert split([1e6] * 5 + [1.0] * 500, [1.0] * 500).decision == "keep going"
    assert split([2.0] * 500, [1.0] * 500).decision == "a wins"


def test_sides_that_chance_would_not_give_have_no_winner():
    assert split([2.0] * 600, [1.0] * 400).decision == "uneven sides"


def test_no_interval_is_claimed_before_outcomes_differ():
    figures = split([0.0] * 50, [0.0] * 50)
    assert (figures.difference, figures.low, figures.high) == (0, None, None)
