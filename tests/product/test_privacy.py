"""The report gets forwarded, so it holds no id, filter value or folder unless asked to."""

import pytest

from pipelines.report.settings import WITHHELD, shown_model, shown_settings
from tests.helpers import Project

MODEL = """
class Model:
    def __init__(self, **settings):
        pass

    def fit(self, train, content):
        self.train = train

    def score(self, users):
        return self.train[users] @ self.train.T @ self.train
"""


def test_nothing_private_reaches_the_report_or_its_exported_tables(tmp_path):
    project = Project(tmp_path / "SECRET")
    (project.folder / "SECRET").mkdir()
    (project.folder / "SECRET" / "model.py").write_text(MODEL)
    arguments = {"skip": ["SECRET"], "boost": {"SECRET": 2}, "user": "SECRET", "vip": 987654321}
    project.configure(
        interactions={"where": "user_id != 'SECRET'", "target": "user_id != 'SECRET'"},
        items={"where": "title != 'SECRET'"},
        text={"stop_words": ["SECRET"]},
        recommenders={"mine": {"algorithm": "SECRET/model.py:Model", **arguments}},
    ).run(charts=True)
    project.cli("export", "tables", "-o", tmp_path / "out")
    report = project.results.with_name("report.html")
    for file in (report, *(tmp_path / "out").iterdir()):
        assert "SECRET" not in file.read_text()
        assert "987654321" not in file.read_text()
    for kept in ("model.py:Model", "pairs.csv", "neighbours 75", "title, tags"):
        assert kept in report.read_text()


@pytest.mark.parametrize(
    "settings",
    [
        {"base_url": "https://mirror.acme.example"},
        {"path": "/clients/acme"},
        {"model": "acme/encoder"},
        {"a_setting_of_the_future": "acme"},
        {"ids_of_the_future": [17850]},
    ],
)
def test_text_is_withheld_unless_it_is_known_to_be_harmless(settings):
    assert shown_settings(settings, in_full=False) == [(*settings, WITHHELD)]


def test_on_request_values_are_shown_but_still_no_folder():
    settings = {"where": "user_id != 'C7'", "path": r"C:\clients\acme\orders.csv"}
    assert dict(shown_settings(settings, in_full=True)) == settings | {"path": "orders.csv"}
    shown = shown_model(r"acme\model.py:M", {"arguments": {"size": 3}}, {}, in_full=True)
    assert shown == ("model.py:M", [("size", "3")])
