"""What a learnt hybrid says of itself, on generated shops where the answer is known."""

from datetime import date, timedelta
from random import Random

import pytest

from tests.evaluation.scores import judged
from tests.evaluation.splitting import random_rows, set_up
from tests.helpers import random_items, random_pairs

COMBINING = "select without, best_member, loss, low, high from combining"
MODEL = """
class Model:
    def fit(self, train, content):
        self.train = train

    def score(self, users):
        return self.train[users] @ self.train.T @ self.train
"""


def test_a_hybrid_loses_much_without_behaviour_and_nothing_without_random_words(project):
    rng = Random(0)
    project.write_items(random_items(items=120))
    project.write_pairs(
        [(user, f"i{rng.randrange(20) * 6 + user % 6}") for user in range(300) for _ in range(14)]
    )
    project.configure(recommenders={"both": {"algorithm": "hybrid", "of": ["cf", "sup"]}})
    found = {without: rest for without, *rest in project.built("combining", COMBINING)}
    assert found["nothing"] == ["cf", None, None, None]
    best, loss, low, high = found["behaviour"]
    assert best == "sup"
    assert 0.05 < low < loss < high
    best, loss, *_ = found["content"]
    assert best == "cf"
    assert abs(loss) < 0.02


def test_nothing_is_put_down_to_content_while_a_members_family_is_unknown(project):
    project.write_pairs(random_pairs(users=90))
    (project.folder / "model.py").write_text(MODEL)
    hybrid = {"algorithm": "hybrid", "of": ["cf", "sup", "mine"]}
    project.configure(recommenders={"mine": {"algorithm": "model.py:Model"}, "both": hybrid})
    assert project.built("combining", "select without from combining") == [("nothing",)]


def test_a_validation_window_unlike_the_test_is_said(project):
    def warnings(rows):
        set_up(project, "time", rows, folds=1).run()
        return project.rows("select warning from warnings where name = 'validation_is_like_test'")

    project.configure(recommenders={"cf": {"algorithm": "user-knn", "tune": True}})
    usual = [(user + twin, *rest) for twin in "ab" for user, *rest in random_rows(0)]
    assert not warnings(usual)
    launch = date(2026, 3, 1) - timedelta(2)
    users = {user for user, *_ in usual}
    ((warning,),) = warnings(usual + [(user, f"new {user[-2]}", 5, launch) for user in users])
    assert "0% of what it hides has no user in training" in warning


@pytest.mark.parametrize(("users", "learns"), [(9, False), (10, True)])
def test_ten_validation_users_are_enough_to_learn_from(project, users, learns):
    project.write_pairs(random_pairs(users=users))
    project.configure(recommenders={"both": {"algorithm": "hybrid", "of": ["cf", "sup"]}})
    found = project.built("combining", "select coalesce(is_clear, false) from combining")
    assert found == [(False,)] * 3 * learns  # so few test users make nothing clear


def test_rounding_is_no_loss():
    rows = [("both", "content", [round(1 / 3, 12)] * 40)]
    workings = "recommender without:text scores:double[]", rows
    scores = dict.fromkeys(["cf", "sup", "both"], [1 / 3] * 40)
    views = judged(scores, combining=None, hybrid_workings=workings)
    assert views.rows("combining", "loss, is_clear") == [(0, False)]
