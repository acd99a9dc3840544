"""An input that has lost half its usable rows is refused as soon as it is read."""

import json
import shutil

import pytest

from recsys.errors import Problem
from tests.helpers import Project, random_items, random_pairs

HEADER = ("user_id", "item_id", "stars", "day", "state")
ROWS = [(*pair, 5, "2026-01-01", "paid") for pair in random_pairs()]


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("rated"))
    project.write_pairs(ROWS, HEADER)
    keys = {"rating": "stars", "min_rating": 4, "time": "day", "where": "state = 'paid'"}
    project.configure(interactions=keys).run()
    return project


@pytest.fixture
def moved(rated, tmp_path):
    """A copy of the published project, elsewhere."""
    project = Project(tmp_path)
    shutil.copytree(rated.folder, tmp_path, symlinks=True, dirs_exist_ok=True)
    return project.configure(**rated.settings)


def blank(project, column):
    spoilt = [(*row[:column], "", *row[column + 1 :]) for row in ROWS[100:]]
    project.write_pairs([*ROWS[:100], *spoilt], HEADER)


@pytest.mark.parametrize("column", range(len(HEADER)), ids=HEADER)
def test_rows_that_cannot_be_used_do_not_count(moved, column):
    blank(moved, column)
    with pytest.raises(Problem, match=f"100 usable rows of {len(ROWS)}, down from {len(ROWS)}"):
        moved.built("raw_interactions")


def test_an_input_is_known_by_its_role_whatever_its_name(moved):
    moved.write_pairs(ROWS[:100], HEADER, name="tuesday.csv")
    with pytest.raises(Problem, match=r"tuesday.csv\) has 100 rows, down from"):
        moved.configure(interactions={"path": "tuesday.csv"}).built("raw_interactions")


@pytest.mark.parametrize(
    "command", [["run"], ["export", "live", "--recommender", "cf"], ["export", "splits"]]
)
def test_no_work_is_done_on_a_short_input(moved, command):
    moved.write_items(random_items()[:10])
    refused = moved.cli(*command)
    assert "has 10 rows, down from 30" in refused.stderr
    assert "held_out" not in refused.stderr


@pytest.mark.parametrize(
    ("shorten", "message"),
    [
        (
            lambda project: project.write_pairs(ROWS[:100], HEADER),
            f"100 rows, down from {len(ROWS)}",
        ),
        (lambda project: blank(project, 0), f"down from at least {len(ROWS)}"),
    ],
)
def test_the_first_releases_manifest_guards_too(moved, shorten, message):
    manifest = moved.results.resolve().with_name("manifest.json")
    manifest.unlink()
    sizes = {"raw_interactions (/old/place/pairs.csv)": len(ROWS)}
    manifest.write_text(json.dumps({"fingerprint": "", "headline": "", "sizes": sizes}))
    shorten(moved)
    with pytest.raises(Problem, match=message):
        moved.built("raw_interactions")
