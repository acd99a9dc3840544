"""Times a study's recommenders on Dask workers on loopback, and compares their lists.

    python benchmarks/cluster.py STUDY

It runs them locally, on one one-thread worker, on two, and on two of which one is killed midway.
The data and the folds are built first and not timed. Needs the `cluster` extra.
"""

import json
import os
import signal
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import LocalCluster

from pipelines.folds.tasks import read_tasks
from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.watcher import Watcher


def make_lists(file, home, scheduler=None, on_start=None):
    """Return the seconds that the recommenders took, and a digest of each one's lists."""
    compute = {"compute": {"scheduler": scheduler}} if scheduler else {}
    with start_run(replace(file, document=file.document | compute), home, Watcher()) as run:
        build = run.build
        tables = [name for name, step in build.plan.main.items() if step.layer == "recommenders"]
        for name in build.plan.ancestors[tables[0]] | {"items"}:
            build.ensure(name)
        build.load(read_tasks, "test")
        build.db.run("delete from _built where list_contains(?, name)", tables)
        if on_start:
            on_start()
        start = time.perf_counter()
        digests = [build.ensure(name).version for name in tables]
        return round(time.perf_counter() - start, 1), digests


def on_workers(file, home, workers, kill_after=None):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, **options) as cluster:
        victim = next(iter(cluster.workers.values())).pid
        timer = kill_after and threading.Timer(kill_after, os.kill, [victim, signal.SIGKILL])
        return make_lists(file, home, cluster.scheduler_address, timer and timer.start)


def main(study):
    file = locate(study)
    with TemporaryDirectory() as folder:
        home = Path(folder)
        runs = {"local": make_lists(file, home)}
        runs["one worker"] = on_workers(file, home, 1)
        runs["two workers"] = on_workers(file, home, 2)
        runs["two, one killed"] = on_workers(file, home, 2, runs["two workers"][0] / 2)
    for name, (seconds, digests) in runs.items():
        speed = round(runs["one worker"][0] / seconds, 2)
        same = digests == runs["local"][1]
        print(json.dumps({"what": name, "wall_s": seconds, "speed": speed, "same_lists": same}))


if __name__ == "__main__":
    main(sys.argv[1])
