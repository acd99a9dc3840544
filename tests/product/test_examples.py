"""Runs what is in examples/."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from pipelines.api import run_study
from tests.helpers import ROOT

pytestmark = pytest.mark.slow
EXAMPLES = ROOT / "examples"


def test_the_plug_ins_learn_something_and_the_metric_is_measured(tmp_path):
    results = run_study(EXAMPLES / "plug-ins.toml", tmp_path)
    beating_chance = results.sql("select recommender from leaderboard where beats_chance")
    assert {"svd", "soon"} <= set(beating_chance["recommender"])
    assert results.sql("from trials where recommender = 'svd'").height == 3
    assert results.sql("select bool_and(tail_recall < recall) from accuracy").item()
    assert results.sql("select max(tail_recall) > 0 from accuracy").item()


def test_the_notebook_runs_in_a_kernel_with_progress_and_no_warning(tmp_path):
    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    mistake = "class Together(Together):\n    def score(self, users):\n        return 1 / 0\n"
    again = 'run_study(study | {"recommenders": {"mine": Together}})'
    notebook.cells += [
        nbformat.v4.new_code_cell("results.sql('select choice, answer from verdict').write_json()"),
        nbformat.v4.new_code_cell(mistake + again, metadata={"tags": ["raises-exception"]}),
    ]
    updates = []

    class Client(NotebookClient):
        def process_message(self, message, *place):
            if message["msg_type"] == "update_display_data":
                updates.append(message["content"]["data"]["text/html"])
            return super().process_message(message, *place)

    Client(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    *_, study, accuracy, verdict, failure = (
        cell.outputs for cell in notebook.cells if "outputs" in cell
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.output_type == "stream"]
    assert any("<progress" in html and "lists_mine" in html for html in updates)
    (verdict,) = json.loads(verdict[0].data["text/plain"].strip("'"))
    shown = study[-1].data["text/html"]
    assert f"<h3>Build a collaborative recommender: the one called “{verdict['choice']}”" in shown
    assert all(name in shown for name in ("MAP@10", "mine", "upa", "bestsellers"))
    assert "ndcg" in accuracy[0].data["text/html"]
    assert failure[-1].traceback == [
        "Problem: recommender mine: line 3, in score: ZeroDivisionError: division by zero"
    ]
