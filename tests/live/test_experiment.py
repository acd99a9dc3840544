"""[experiment], through files and refreshes. The users are simulated."""

import shutil
import subprocess
import sys
from datetime import UTC, datetime

import polars as pl
import pytest

from tests.live.shop import Shop, day

SIDES = {"a": "cf", "b": "sup"}
KILLED = """
import os, signal, sys
from pipelines.cli import main
from pipelines.warehouse.folder import StudyFolder
import pipelines.run

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

setattr(*{"before": (pipelines.run, "headline"), "after": (StudyFolder, "show")}[sys.argv[1]], die)
main(sys.argv[2:])
"""


def first_on(side, lists):
    return next(user for user, items in lists.items() if set(items.values()) == {side})


@pytest.mark.slow
def test_a_split_counts_all_that_users_spend_after_their_first_list(tmp_path):
    shop = Shop(tmp_path, experiment=SIDES | {"where": "kind = 'buy'"}, refresh={"keep": 1})
    shop.publish(day(1))
    assert shop.rows("select users, difference, winner from experiment") == [(0, None, None)]
    before = shop.lists()
    ann, bob = first_on("a", before), first_on("b", before)
    shop.add(
        (ann, "i1", day(0.5), 1000, "buy"),  # a late row, from before the lists
        (ann, "i1", day(1), 1000, "buy"),
        (ann, "i1", day(1.5), 1000, "view"),
        (ann, "i1", day(1.5), 30, "buy"),
        (ann, "i1", day(1.6), -10, "buy"),
        (bob, "i2", day(1.5), 7, "buy"),
        ("new", "i2", day(1.5), 1000, "buy"),  # who had the visitors' list
    )
    shop.publish(day(2))
    figures = "select users, active_users, mean_a * users_a, mean_b * users_b from experiment"
    assert shop.rows(figures) == [pytest.approx((60, 2, 20, 7))]
    after = shop.lists()
    assert all({*after[user].values()} == {*before[user].values()} for user in before)

    shutil.rmtree(shop.results.with_name("build"))
    shop.add(("new", "i3", day(2.5), 5, "buy"), (bob, "i3", day(1.7), 1, "buy"))
    shop.publish(day(3))
    is_a = "a" in after["new"].values()
    assert shop.rows(figures) == [pytest.approx((61, 3, 20 + 5 * is_a, 8 + 5 * (not is_a)))]
    assert "Keep going" in shop.report()
    assert 'id="figure-experiment"' in shop.report()


@pytest.mark.slow
def test_interleaving_credits_the_side_that_placed_the_item_at_the_time(tmp_path):
    experiment = SIDES | {"design": "interleave", "timezone": "Asia/Tokyo"}
    shop = Shop(tmp_path, experiment=experiment, live={"k": 4})
    shop.publish(day(1))
    lists = shop.lists()
    del lists[None]
    assert {tuple(sorted(items.values())) for items in lists.values()} == {("a", "a", "b", "b")}

    def placed(side, user):
        return next(item for item, its in lists[user].items() if its == side)

    shop.add(
        ("u0", placed("b", "u0"), day(1.3), 1, "buy"),  # in Tokyo, the lists came at 09:00
        ("u1", placed("a", "u1"), day(1.4), 1, "buy"),
        ("u1", placed("a", "u1"), day(1.5), 1, "buy"),  # the same day
        ("u2", placed("a", "u2"), day(9), 1, "buy"),  # a clock that is ahead
    )
    shop.publish(day(2))
    figures = "select round(mean_a * users), round(mean_b * users) from experiment"
    assert shop.rows(figures) == [(2, 0)]
    assert "yet to come in Asia/Tokyo" in shop.report()

    later = shop.lists()
    fresh = next(item for item in later["u1"] if item not in lists["u1"])
    shop.add(("u1", fresh, day(1.9), 1, "buy"), ("u3", placed("b", "u3"), day(1.9), 1, "buy"))
    shop.publish(day(3))
    assert shop.rows(figures) == [(2, 1)]


@pytest.mark.slow
def test_other_sides_start_a_new_experiment_and_the_old_one_is_kept(tmp_path):
    shop = Shop(tmp_path, experiment=SIDES, refresh={"keep": 1})
    shop.publish(day(1))
    shop.add(("u0", "i1", day(1.5), 5, "buy"))
    shop.publish(day(2))
    shop.configure(recommenders={"cf": {"algorithm": "item-knn"}}).publish(day(3))
    shop.configure(experiment=None).publish(day(4))
    kept = "select experiment, active_users, started_at from experiments"
    assert shop.rows(kept) == [(1, 1, day(1)), (2, 0, day(3))]
    assert ("experiment",) not in shop.rows("show tables")
    shop.configure(experiment=SIDES).publish(day(5))
    assert shop.rows("select experiment, users from experiment") == [(3, 0)]


@pytest.mark.slow
def test_damage_to_what_was_served_is_mended_if_it_can_be_and_else_named(tmp_path):
    shop = Shop(tmp_path, experiment=SIDES, refresh={"keep": 1})
    served = shop.results.with_name("served")
    shop.publish(day(1))
    shutil.rmtree(served)
    shop.add(("u0", "i1", day(1.5), 5, "buy"))
    shop.publish(day(2))
    assert shop.rows("select active_users from experiment") == [(1,)]
    (served / "000001.parquet").write_text("cut short")
    shop.configure(experiment={"where": "kind = 'buy'"}).publish(day(3))
    assert "1 of the experiment&#39;s publications are missing or damaged" in shop.report()
    assert "choosing a measure after looking" in shop.report()


@pytest.mark.slow
def test_an_experiment_goes_from_files_to_a_winner_though_runs_are_killed(tmp_path):
    shop = Shop(tmp_path, experiment=SIDES | {"design": "interleave"}, refresh={"keep": 1})
    taken = []

    def take_from_side_a():
        exported = shop.cli("export", "live_lists", "-o", tmp_path / "lists.parquet")
        assert exported.exit_code == 0, exported.output
        lists = pl.read_parquet(tmp_path / "lists.parquet").filter(side="a")
        now = datetime.now(UTC).replace(tzinfo=None)
        firsts = lists.unique("user_id", keep="first").select("user_id", "item_id").rows()
        taken.extend(firsts)
        shop.add(*((*pair, now, 1, "buy") for pair in firsts))

    def killed(when):
        command = [sys.executable, "-c", KILLED, when, "run", shop.file, "--home", shop.home]
        assert subprocess.run(command, capture_output=True).returncode == -9

    assert shop.cli("run").exit_code == 0
    take_from_side_a()
    killed("before")  # it published nothing
    killed("after")  # it published, but kept no record and pruned nothing
    take_from_side_a()
    assert "The winner is cf (side A)" in shop.cli("run").stdout
    looks = "select publication, round(mean_a * users), mean_b from experiment_looks"
    assert shop.rows(looks) == [(1, None, None), (2, 60, 0), (3, len(set(taken)), 0)]
    assert shop.rows("select winner from experiment") == [("cf",)]
    assert len([*shop.results.with_name("published").iterdir()]) == 1
    assert len([*shop.results.with_name("served").glob("*.parquet")]) == 3
