"""The paper's figures, on real data where it is at hand."""

import pytest

from pipelines.warehouse.database import Database
from tests.helpers import SHARED, cli, needs_real_data

pytestmark = [needs_real_data, pytest.mark.slow]


def results(name, home):
    assert cli("run", SHARED / "studies" / f"{name}.toml", "--home", home).exit_code == 0
    return Database(home / name / "results.duckdb", read_only=True)


def map_at_10(db, *names):
    found = dict(db.rows("select recommender, map from accuracy where k = 10"))
    return [found[name] for name in names]


def test_movielens(tmp_path):
    with results("movielens-1m", tmp_path) as db:
        assert db.rows("select users, items, activities from dataset_stats") == [
            (6038, 3533, 575281)
        ]
        assert db.value("select count(distinct user_id) from hidden") == 5180
        assert db.value("select count(*) from recommenders") == 21
        ccov = db.values("select ccov from coverage where recommender = 'cf' order by k")
        assert ccov == pytest.approx([0.0894, 0.1346, 0.1675, 0.2174, 0.3018], rel=0.05)
        assert map_at_10(db, "cf", "sup", "upa") == pytest.approx([0.099, 0.0208, 0.0168], rel=0.07)


def test_citeulike(tmp_path):
    with results("citeulike-a", tmp_path) as db:
        assert map_at_10(db, "cf", "sup", "upa") == pytest.approx([0.072, 0.042, 0.044], rel=0.07)


def published_split(project, name, recommenders, items=None):
    folder = SHARED / "data" / "splits" / name
    return project.configure(protocol=None, items=None, recommenders=None).configure(
        interactions={"path": str(folder / "train.csv")},
        items=items,
        protocol={"split": "files", "test": str(folder / "test.csv")},
        recommenders={settings["algorithm"]: settings for settings in recommenders},
    )


def test_the_split_of_anelli_and_others(project):
    settings = [
        {"algorithm": "ease", "l2": 238.56},
        {"algorithm": "item-knn", "neighbours": 95},
        {"algorithm": "popular"},
        {"algorithm": "rp3beta", "neighbours": 158, "alpha": 1.435, "beta": 0.3266},
    ]
    query = "select ndcg from accuracy where k = 10 order by recommender"
    found = published_split(project, "anelli-ml1m", settings).built("accuracy", query)
    assert [ndcg for (ndcg,) in found] == pytest.approx([0.336, 0.292, 0.1622, 0.315], rel=0.02)


def test_content_wins_on_the_cvae_split(project):
    items = {
        "path": str(SHARED / "data/citeulike-plain/a-items.jsonl"),
        "attributes": ["title", "tags"],
    }
    settings = [{"algorithm": name} for name in ("popular", "sup", "upa", "user-knn")]
    published_split(project, "cvae-citeulike-a", settings, items)
    found = project.built(
        "accuracy", "select recall from accuracy where k = 50 order by recommender"
    )
    assert [recall for (recall,) in found[:3]] == pytest.approx([0.004, 0.206, 0.2134], rel=0.03)
    assert project.built("verdict", "select outcome from verdict") == [("content",)]
