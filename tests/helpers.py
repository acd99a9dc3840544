"""Small studies on disk, and the ways in which tests run them."""

import csv
import json
import os
import subprocess
import sys
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from click.testing import CliRunner

from pipelines.cli import main
from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.warehouse.database import Database
from pipelines.watcher import Watcher

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_real_data = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="no ../shared/data")
RECSYS = [sys.executable, "-m", "pipelines.cli"]
WORDS = [f"word{number}" for number in range(25)]


@cache
def has_links():
    """Windows allows them only to administrators, or in Developer Mode."""
    with TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to("target")
        return Path(folder, "link").is_symlink()
    return False


needs_links = pytest.mark.skipif(not has_links(), reason="this system has no symbolic links")
needs_posix = pytest.mark.skipif(
    os.name != "posix", reason="it relies on Unix's file names or users"
)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def random_pairs(seed=0, users=40, items=30, density=0.3):
    found = np.argwhere(np.random.default_rng(seed).random((users, items)) < density)
    return [(f"u{user}", f"i{item}") for user, item in found]


def random_items(seed=0, items=30):
    rng = np.random.default_rng(seed)
    return [
        {
            "item_id": f"i{n}",
            "title": " ".join(rng.choice(WORDS, 3)),
            "tags": [*rng.choice(WORDS, 2)],
        }
        for n in range(items)
    ]


class Project:
    """A folder with a study file, its data and its home. It starts as a small random study."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.home, self.file = folder, folder / "home", folder / "study.toml"
        self.results = self.home / "study" / "results.duckdb"
        self.settings = {
            "interactions": {"path": "pairs.csv"},
            "items": {"path": "items.jsonl", "attributes": ["title", "tags"]},
            "protocol": {"hidden": 2, "min_train": 2, "folds": 3, "cutoffs": [3, 10]},
            "recommenders": {"cf": {"algorithm": "user-knn"}, "sup": {"algorithm": "sup"}},
        }
        self.write_pairs(random_pairs())
        self.write_items(random_items())
        self.configure()

    def write_pairs(self, rows, header=("user_id", "item_id"), name="pairs.csv"):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])

    def write_items(self, items):
        (self.folder / "items.jsonl").write_text("".join(json.dumps(it) + "\n" for it in items))

    def configure(self, **tables):
        """Merge keys into the study's tables. None removes a key or a table."""
        for name, keys in tables.items():
            if isinstance(keys, dict):
                merged = (self.settings.get(name) or {}) | keys
                keys = {key: value for key, value in merged.items() if value is not None}
            self.settings[name] = keys
        lines = (f"{k} = {toml(v)}\n" for k, v in self.settings.items() if v is not None)
        self.file.write_text("".join(lines), "utf-8")
        return self

    def start(self):
        return start_run(locate(self.file), self.home, Watcher())

    def built(self, relation, query=None):
        """Build one relation and what it needs, and return its rows, or a query's."""
        with self.start() as run:
            run.build.ensure_sound(relation)
            return run.build.db.rows(query or f"from {relation} order by all")

    def run(self, charts=False):
        """Publish, and return the names of the steps that were made anew.

        The report's charts are slow to draw, so they are blank unless a test asks for them.
        """
        blank = patch("pipelines.report.page.data_uri", return_value="data:,")
        with nullcontext() if charts else blank, self.start() as run:
            run.publish()
            return {name for name in run.build.plan.steps if not run.build.ensure(name).reused}

    @property
    def database(self):
        """The link to the newest results or, where the system has no links, the file itself."""
        if has_links():
            return self.results
        return max(self.results.parent.glob("published/*/results.duckdb"))

    def rows(self, query):
        with Database(self.database, read_only=True) as db:
            return db.rows(query)

    def cli(self, command, *arguments):
        return cli(command, self.file, *arguments, "--home", self.home)

    def process(self, command="run", *arguments, env=None, **options):
        return subprocess.Popen(
            [*RECSYS, command, self.file, *arguments, "--home", self.home],
            env=os.environ | (env or {}),
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **options,
        )

    def process_with_full_disk(self, limit, *arguments):
        """No file can grow past `limit` bytes, so any bytecode that it wrote would be cut short."""
        resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")
        return self.process(
            *arguments,
            env={"PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
