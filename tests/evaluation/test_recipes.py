"""Follows docs/extending.md in a copy of the project."""

import re
import shutil
import subprocess
import sys
from collections import defaultdict
from statistics import mean

import pytest

from tests.evaluation.splitting import random_rows, set_up
from tests.helpers import ROOT, Project

pytestmark = pytest.mark.slow  # each run is a new process, on a copy of the code

# A recipe names a file, and then shows what goes in it.
STEP = re.compile(r"`((?:sql|recsys|pipelines)/\S+\.\w+)`(?:(?!```).)*```\w+\n(.*?)```", re.DOTALL)


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    copy = tmp_path_factory.mktemp("extended")
    for folder in ("recsys", "pipelines", "sql"):
        shutil.copytree(ROOT / folder, copy / folder)
    (copy / "sql/metrics/per_list/mrr.sql").unlink()
    steps = STEP.findall((ROOT / "docs/extending.md").read_text())
    assert len(steps) == 7
    for path, code in steps:
        (copy / path).parent.mkdir(exist_ok=True)
        with (copy / path).open("a") as file:
            file.write(code)
    return copy


def run_in(copy, project):
    # Numba's cache goes by a file's place, so the copy borrows the kernel that is compiled already.
    script = f"""
import importlib.util, sys
spec = importlib.util.spec_from_file_location("recsys.kernel", {str(ROOT / "recsys/kernel.py")!r})
spec.loader.exec_module(sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec)))
from pipelines.cli import main
main()
"""
    command = [sys.executable, "-c", script, "run", project.file, "--home", project.home]
    return subprocess.run(command, cwd=copy, text=True, capture_output=True, check=False)


def study(folder):
    project = set_up(Project(folder), "time", random_rows(0, 900)).configure(protocol=None)
    project.write_pairs(
        [(f"{user}-{n % 2}", *rest) for n, (user, *rest) in enumerate(random_rows(0, 900))],
        ["user_id", "item_id", "stars", "day"],
    )
    return project.configure(
        protocol={"split": "newest", "share": 0.25, "cutoffs": [5], "primary": "mrr@5"},
        recommenders={"new": {"algorithm": "together", "tune": True}},
    )


@pytest.fixture(scope="module")
def results(extended, tmp_path_factory):
    project = study(tmp_path_factory.mktemp("study"))
    finished = run_in(extended, project)
    assert "The newest 25% of the rows hidden" in finished.stdout, finished.stderr
    return project


def test_the_metric_has_its_own_values_and_can_be_primary(results):
    reciprocal = {user: 0 for (user,) in results.rows("select user_id from hidden")}
    hits = "select user_id, min(rank) from recommendations where hit and recommender = 'cf'"
    reciprocal |= {user: 1 / rank for user, rank in results.rows(f"{hits} group by all")}
    ((mrr, value, hit_rate),) = results.rows(
        "select mrr, value, hit_rate from accuracy join leaderboard using (recommender) "
        "where recommender = 'cf'"
    )
    assert mrr == pytest.approx(value) == pytest.approx(mean(reciprocal.values()))
    assert 0 < mrr < hit_rate


def test_the_split_hides_the_newest_rows(results):
    ((known, due, share),) = results.rows(
        "select (select max(time) from known_events), (select min(time) from due_events), "
        "(select count(*) from due_events) / (select count(*) from events)"
    )
    assert known < due
    assert share == pytest.approx(0.25, abs=0.03)


def test_the_algorithm_is_tuned_and_lists_by_its_own_scores(results):
    assert len(results.rows("from trials where recommender = 'new'")) >= 2
    ((neighbours,),) = results.rows(
        "select (settings ->> 'neighbours')::int from trials where best and recommender = 'new'"
    )
    users = defaultdict(set)
    for user, item in results.rows("select user_code, item_code from training"):
        users[item].add(user)
    user, item, score = results.rows(
        "select user_code, item_code, score from lists where recommender = 'new'"
    )[0]

    def nearest(own):
        others = sorted(users.keys() - {own}, key=lambda it: (-len(users[own] & users[it]), it))
        return others[:neighbours]

    own_items = [own for own in users if user in users[own] and item in nearest(own)]
    assert score == sum(len(users[own] & users[item]) for own in own_items)


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        ("sql/splits/newest/due_events.sql", None, None, "has no .*due_events.sql"),
        ("sql/splits/newest/known_events.sql", "< starts", "< ends", "rows are in"),
        ("sql/metrics/per_list/mrr.sql", "as mrr", "as hit_rate", "mrr.sql is not a metric"),
    ],
)
def test_doing_it_by_halves_is_an_error(extended, tmp_path, path, old, new, message):
    file = shutil.copytree(extended, tmp_path / "copy") / path
    if old:
        file.write_text(file.read_text().replace(old, new))
    else:
        file.unlink()
    finished = run_in(tmp_path / "copy", study(tmp_path / "study"))
    assert re.search(f"^Error: .*{message}", finished.stderr, re.MULTILINE), finished.stderr
