"""Times every feature through every interface, with the peers in the same run.

    python benchmarks/everything.py [--sets NAME...] [--parts PART...] [--rounds N]

It prints one JSON line a timing: the median wall time, that in yardsticks, and the peak memory.
The yardstick is the fastest peers' seconds for tfidf, user-knn, sup and upa on MovieLens-1M.
The parts interfaces, exports, compare and lineup, and all of the 25m set, are timed once.
Sets other than the demo, MovieLens and CiteULike are generated. Needs the `bench` extra.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import kernels
from generate import SHAPES, generate

from pipelines.study.locate import locate
from pipelines.warehouse.database import Database

SHARED = kernels.HARNESS.parent
REAL = ["demo", "movielens-1m", "citeulike-a", "citeulike-t", "beauty"]
PARTS = ["run", "interfaces", "views", "exports", "compare", "lineup", "kernels"]
YARDSTICK_TASKS = ["tfidf", "user-knn", "sup", "upa"]
RECSYS = [sys.executable, "-m", "pipelines.cli"]
TIMED = [sys.executable, Path(__file__).with_name("timed.py")]
CITEULIKE_T = """
interactions = {{ source = "citeulike-t", path = "{}" }}
[recommenders]
cf = {{ algorithm = "user-knn" }}
sup = {{ algorithm = "sup" }}
upa = {{ algorithm = "upa" }}
"""


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder, self.home = options, folder, folder / "home"
        self.films = kernels.movielens_files(kernels.HARNESS, folder)
        self.raced = {task: self.race(task, self.films, options.rounds) for task in YARDSTICK_TASKS}
        self.yardstick = sum(peer["wall_s"] for _, peer in self.raced.values())
        print(json.dumps({"what": "yardstick", "wall_s": round(self.yardstick, 3)}), flush=True)

    def race(self, task, data, rounds):
        options = kernels.parser().parse_args(
            ["--rounds", str(rounds), "--peers", *self.options.peers]
        )
        options.data = data
        return kernels.measure(task, options)

    def time(self, name, what, command, before=None, once=False, **env):
        walls, peaks = [], []
        for _ in range(1 if once or name == "25m" else self.options.rounds):
            if before:
                before()
            environment = os.environ | {"RECSYS_HOME": str(self.home)} | env
            printed = subprocess.check_output([*TIMED, *map(str, command)], env=environment)
            wall, peak = map(float, printed.split())
            walls.append(wall)
            peaks.append(peak)
        wall = median(walls)
        figures = {"wall_s": wall, "yardsticks": wall / self.yardstick, "peak_gb": max(peaks)}
        report(name, what, **{key: round(value, 3) for key, value in figures.items()})

    def study(self, name):
        if name in SHAPES:
            return generate(self.options.generated or self.folder, name)
        if name == "citeulike-t":
            file = self.folder / "citeulike-t.toml"
            file.write_text(CITEULIKE_T.format(SHARED / "data" / name))
            return file
        return name if name == "demo" else SHARED / "studies" / f"{name}.toml"

    def measure(self, name):
        study, parts, timed = self.study(name), self.options.parts, partial(self.time, name)
        once = partial(timed, once=True)
        own = self.home / locate(study).name
        empty = partial(shutil.rmtree, own, ignore_errors=True)
        run = [*RECSYS, "run", study]
        if name == "demo":
            cache = self.folder / "compiled"
            timed("--help", [*RECSYS, "--help"])
            timed(
                "first run, compiling",
                run,
                lambda: (empty(), shutil.rmtree(cache, ignore_errors=True)),
                NUMBA_CACHE_DIR=str(cache),
            )
        if "interfaces" in parts:
            call = "import sys, pipelines.api as api; api.run_study(sys.argv[1])"
            once("Python call", [sys.executable, "-c", call, study], empty)
            job = f"refresh_{own.name.replace('-', '_')}"
            dagster = [sys.executable, "-m", "dagster", "job", "execute", "-j", job]
            (self.folder / "dagster").mkdir(exist_ok=True)
            settings = {"DAGSTER_HOME": str(self.folder / "dagster"), "RECSYS_STUDIES": str(study)}
            settings["DAGSTER_DISABLE_TELEMETRY"] = "1"
            once("Dagster run", [*dagster, "-m", "pipelines.definitions"], empty, **settings)
        timed("run", run, empty)
        timed("run, nothing changed", run)
        with Database(own / "results.duckdb", read_only=True) as db:
            report(
                name,
                "accuracy",
                **dict(db.rows("select recommender, round(value, 4) from leaderboard")),
            )
            report(name, "work", **db.records(WORK)[0])
            views = db.values(
                "select view_name from duckdb_views() where not internal order by all"
            )
            user = db.value("select min(user_id) from hidden")
            files = self.films if name == "movielens-1m" else as_two_files(db, self.folder)
        for view in [*views, "verdict"] if "views" in parts else ():
            timed(f"sql {view}", [*RECSYS, "sql", study, f"from {view} limit 1000"])
        if "views" in parts:
            timed("show", [*RECSYS, "show", study, user])
        if "exports" in parts:
            out = self.folder / "exported"
            for what in ("tables", "figures", "splits"):
                once(f"export {what}", [*RECSYS, "export", study, what, "-o", out])
            for what in ("lists", "live"):
                export = [*RECSYS, "export", study, what, "--recommender", "cf"]
                once(f"export {what}", [*export, "-o", out / "rows.csv"])
        if "compare" in parts:
            compare = [*RECSYS, "compare", study, "--seeds", 2, "-o", self.folder / "compared"]
            once("compare, two seeds", compare)
            once("compare, cached", compare)
        if "lineup" in parts:
            drafted = self.folder / "drafted.toml"
            once("init", [*RECSYS, "init", *files, "-o", drafted], partial(drafted.unlink, True))
            forget = partial(shutil.rmtree, self.home / "drafted", ignore_errors=True)
            once("run of init's study: tuning, hybrid, curve", [*RECSYS, "run", drafted], forget)
        for task in self.options.tasks if "kernels" in parts else ():
            earlier = name == "movielens-1m" and self.raced.get(task)
            ours, peer = earlier or self.race(
                task, files, 1 if name == "25m" else self.options.rounds
            )
            ratio = peer and round(peer["wall_s"] / ours["wall_s"], 2)
            report(name, task, ours=ours, peer=peer, ratio=ratio)


# The additions that user-kNN makes, which outgrow the data: each item's users, squared.
WORK = """
    select sum(n)::bigint as pairs, sum(n * n)::bigint as user_knn_additions
    from (select count(*) as n from events where first_like group by item_code)
"""


def as_two_files(db, folder):
    """Write a study's data as the peers' harness reads it."""
    pairs, texts = folder / "pairs.csv", folder / "texts.csv"
    db.query("from interactions order by all").write_csv(str(pairs))
    text = "concat_ws(' ', *columns(* exclude (item_id)))"
    db.query(f"select item_id, {text} as text from items").write_csv(str(texts))
    return [pairs, texts]


def report(name, what, **figures):
    print(json.dumps({"set": name, "what": what, **figures}), flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sets", nargs="+", choices=[*REAL, *SHAPES], default=[*REAL, *SHAPES])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--tasks", nargs="+", choices=kernels.TASKS, default=kernels.AVAILABLE)
    parser.add_argument("--peers", nargs="+", default=kernels.PEERS)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--generated", type=Path, help="a folder in which to keep generated sets")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        for name in options.sets:
            bench.measure(name)


if __name__ == "__main__":
    main()
