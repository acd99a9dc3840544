"""Which side's items each user is served. A user's coins depend on their id and the sides alone."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from pipelines.study.lineup import Member
from pipelines.study.serving import Design, Experiment
from pipelines.study.study import Study
from pipelines.warehouse.database import Database
from pipelines.warehouse.fingerprint import digest
from pipelines.warehouse.inputs import Inputs
from recsys.interleaving import team_draft


@dataclass(frozen=True)
class Sides:
    """What an experiment is. If any of it changes, a new one starts."""

    a: str
    b: str
    design: Design
    salt: str
    """A digest of the seed, the lists' length, and the sides' settings and code."""

    @classmethod
    def of(cls, study: Study, experiment: Experiment, inputs: Inputs) -> Self:
        a, b = study.served()
        code = [inputs[path].sha256 for path in scripts(study)]
        salt = digest(study.protocol.seed, study.live_k, experiment.design, lines(study), code)
        return cls(a.name, b.name, experiment.design, salt)


def assign(db: Database, sides: Sides) -> None:
    """Make the table `assigned` from `users`, and from both sides' `filled_lists`."""
    tosses = "select user_code, md5_number_lower(concat(?, '/', user_id)) as coins from users"
    both = "(values ('a', ?), ('b', ?)) as sides (side, recommender)"
    db.run(
        f"create temp table _offered as from filled_lists join {both} using (recommender) "
        f"join ({tosses}) using (user_code)",
        sides.a,
        sides.b,
        sides.salt,
    )
    if sides.design == "split":
        own = "from _offered where side = if(coins % 2 = 0, 'a', 'b')"
        db.run(f"create table assigned as select * exclude (coins) {own}")
    else:
        with db.viewing(_drafted(db)) as picks:
            db.run(
                "create table assigned as select _offered.* exclude (coins, rank), place as rank "
                f"from _offered join {picks} using (user_code, side, rank)"
            )
    db.run("drop table _offered")


def _drafted(db: Database) -> pl.DataFrame:
    """Return for each user and place in their list a side, and the item's rank on that side."""
    users, is_b, ranks, items, coins = db.arrays(
        "select user_code, (side = 'b')::tinyint, rank, item_code, coins from _offered"
    )
    height = users.max(initial=-1) + 1
    lists = np.full((2, height, ranks.max(initial=1)), -1, np.int32)
    lists[is_b, users, ranks - 1] = items
    by_user = np.zeros(height, np.uint64)
    by_user[users] = coins
    teams, positions = team_draft(lists, by_user)
    rows, places = np.nonzero(positions >= 0)
    picks = {"user_code": rows, "place": places + 1, "rank": positions[rows, places] + 1}
    side = pl.Series(["a", "b"]).gather(teams[rows, places])
    return pl.DataFrame(picks).cast(pl.Int32).with_columns(side=side)


def _parts(study: Study) -> list[Member]:
    """Return the sides, and the members of any that is a hybrid."""
    sides = study.served()
    by_name = {member.name: member for member in study.lineup}
    return [*sides, *(by_name[name] for side in sides for name in side.recommender.members)]


def lines(study: Study) -> list[object]:
    """Return the sides as written. Each refresh tunes anew, which is part of what is tested."""
    return [
        # Read back, so that no change in how TOML is spaced can restart an experiment.
        [part.name, tomllib.loads(f"line = {part.entry.as_toml({})}"), part.entry.tune]
        for part in _parts(study)
    ]


def scripts(study: Study) -> list[Path]:
    """Return the files of the sides that are the user's own models."""
    files = (path for part in _parts(study) for path in part.recommender.inputs())
    return [path for path in files if path.suffix == ".py"]
