"""Experiments on simulated users, through the product's own assignment, crediting and intervals.

python benchmarks/experiments.py

A simulated user visits at a rate of their own, and spends at a level of their own; both are skewed.
On a visit they may take items from the list that was last published for them, the first places
most, and items that are on no list.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from pipelines import SQL
from pipelines.live.assignment import Sides, assign
from pipelines.live.crediting import Figures, experiment_sql, user_outcomes
from pipelines.steps.sizing import sizes
from pipelines.study.serving import Design
from pipelines.warehouse.database import Database

K, SHARED = 6, 2  # a list's length, and how many of its items the other side lists too
ITEMS = 2 * K - SHARED  # A lists the first K of a publication's items, and B the last K
ATTENTION = 1 / np.arange(1, K + 1) / (1 / np.arange(1, K + 1)).sum()
LIST_SHARE = 0.3  # of the events, with no gain
START, UNLISTED = datetime(2030, 1, 1), -1
DESIGNS: tuple[Design, ...] = ("split", "interleave")


@dataclass(frozen=True)
class World:
    design: Design
    users: int
    gain: float = 0.0
    """How much more is taken from A's list than from B's."""
    days: int = 28
    days_per_list: int = 10
    newcomers: float = 0.0
    """The share of the users who get their first list from a later publication."""
    seed: int = 0


class Simulation:
    def __init__(self, world: World, db: Database) -> None:
        self.world, self.db, self.rng = world, db, np.random.default_rng(world.seed)
        self.rates = self.rng.gamma(1, 0.25, world.users)  # events a day
        self.wealth = self.rng.lognormal(3, 0.5, world.users)
        self.is_late = self.rng.random(world.users) < world.newcomers
        db.run(
            f"""
            create table users as
                select range as user_code, range as user_id from range({world.users});
            create table counted_events (user_id bigint, item_id int, time timestamp, value double);
            create view input_rows as select *, null as unusable from counted_events;
            create view measure as {experiment_sql("measure")};
            create table served (
                look int, published_at timestamp, user_id bigint, rank int, item_id int, side text,
                known_until timestamp
            )
            """
        )

    def live_one_day(self, day: int) -> None:
        if day % self.world.days_per_list == 0:
            self._publish(day)
        organic = self.rng.poisson(self.rates * (1 - LIST_SHARE))
        taken = np.flatnonzero(self.rng.random(len(self._chances)) < self._chances)
        users = np.r_[np.repeat(np.arange(len(organic)), organic), self._owners[taken]]
        events = pl.DataFrame(
            {
                "user_id": users,
                "item_id": np.r_[np.full(organic.sum(), UNLISTED), self._items[taken]],
                "value": self.wealth[users] * self.rng.lognormal(0, 1, len(users)),
            }
        )
        with self.db.viewing(events) as frame:
            rows = f"select *, ? as time from {frame}"
            self.db.run(f"insert into counted_events by name {rows}", START + timedelta(day + 0.5))

    def _publish(self, day: int) -> None:
        users = np.flatnonzero(~self.is_late | (day > 0))
        offered = np.array([range(K), range(ITEMS - K, ITEMS)])
        items = self.rng.permuted(np.tile(offered, (len(users), 1, 1)), axis=2) + day * ITEMS
        lists = pl.DataFrame(
            {
                "user_code": np.repeat(users, 2 * K),
                "recommender": pl.Series(["A", "B"]).gather(np.arange(items.size) // K % 2),
                "rank": np.arange(items.size) % K + 1,
                "item_code": items.ravel(),
            }
        )
        with self.db.viewing(lists, "filled_lists"):
            assign(self.db, Sides("A", "B", self.world.design, f"seed {self.world.seed}"))
        rows = "select ?, ?, user_code, rank, item_code, side, null from assigned"
        self.db.run(f"insert into served {rows}", day, START + timedelta(day))
        self._owners, ranks, self._items = self.db.arrays(
            "select user_code, rank, item_code from assigned order by all"
        )
        self.db.run("drop table assigned")
        # The gain lies in the items that A alone lists: a user knows nothing of sides.
        only_a = self._items % ITEMS < K - SHARED
        appeal = (1 + only_a * self.world.gain * K / (K - SHARED)) * ATTENTION[ranks - 1]
        liking = self.rng.gamma(2, 0.5, len(appeal))
        self._chances = LIST_SHARE * self.rates[self._owners] * appeal * liking


def daily_outcomes(world: World) -> list[pl.DataFrame]:
    """Return the users' outcomes as each day's look finds them."""
    with Database() as db:
        simulation, looks = Simulation(world, db), []
        for day in range(world.days):
            simulation.live_one_day(day)
            looks.append(user_outcomes(db, world.design))
        return looks


def decisions(design: Design, looks: list[pl.DataFrame], users: int, shops: int) -> list[str]:
    """Cut the users into shops, and return what each decides if it stops at the first chance."""
    found = ["keep going"] * shops
    for outcomes in looks:
        cuts = outcomes["user_id"].search_sorted(np.arange(shops + 1) * users)
        for shop in (shop for shop in range(shops) if found[shop] == "keep going"):
            found[shop] = Figures.of(design, outcomes[cuts[shop] : cuts[shop + 1]]).decision
    return found


def experiments(world: World, shops: int) -> list[str]:
    looks = daily_outcomes(replace(world, users=world.users * shops))
    return decisions(world.design, looks, world.users, shops)


def users_asked_for(design: Design, gain: float) -> int:
    """Return what the report would ask for in four weeks, given eight weeks of past events."""
    with Database() as db:
        simulation = Simulation(World("split", 10_000, seed=99), db)
        for day in range(56):
            simulation.live_one_day(day)
        traffic = db.records((SQL / "analysis" / "traffic.sql").read_text("utf-8"))
    return next(row["users"] for row in sizes(design, traffic, LIST_SHARE) if row["gain"] == gain)


def planted(design: Design, gain: float, users: int) -> World:
    """A split test's gain is in all that users spend, of which the lists make only a part."""
    return World(design, users, gain / LIST_SHARE if design == "split" else gain)


def users_needed(world: World, shops: int) -> int:
    """Return the fewest users, up to the world's and within 5%, that find A best 4 times in 5."""
    looks = daily_outcomes(replace(world, users=world.users * shops))
    few, enough = world.users / 16, float(world.users)
    while enough / few > 1.05:
        users = round((few * enough) ** 0.5)
        found = decisions(world.design, looks, users, shops).count("a wins")
        few, enough = (few, users) if found >= 0.8 * shops else (users, enough)
    return round(enough)


def main() -> None:
    for design in DESIGNS:
        found = experiments(World(design, 500, days=30, newcomers=0.3), 200)
        print(design, "equal sides:", 200 - found.count("keep going"), "of 200 stop", flush=True)
        users = users_asked_for(design, 0.2)
        looks = daily_outcomes(planted(design, 0.2, 200 * users))
        for size in (users, users // 4):
            found = decisions(design, looks, size, 200)
            print(design, f"20% gain, {size} users:", found.count("a wins"), "of 200", flush=True)
    needed = [
        users_needed(World(design, most, gain=0.5), 100)
        for design, most in zip(DESIGNS, (10_000, 800), strict=True)
    ]
    print("users that find 50% more taken from the list:", needed, needed[0] / needed[1])


if __name__ == "__main__":
    main()
