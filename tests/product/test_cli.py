import csv
import subprocess
import sys
from io import StringIO

import pytest

from tests.helpers import Project, cli, random_items, random_pairs


def table(result):
    assert result.exit_code == 0, result.output
    return list(csv.reader(StringIO(result.stdout)))


def test_the_demo_prints_progress_and_a_headline(demo):
    home, result = demo
    for part in (
        "Generated data",
        "rows read",
        "wins",
        "MAP",
        "CCOV",
        "Jaccard",
        str(home / "demo" / "report.html"),
    ):
        assert part in result.stdout
    assert "lists_cf" in result.stderr
    assert "STEP_" not in result.output


def test_each_family_has_hits_of_its_own_in_the_demo(demo):
    query = "select only_a, only_b from intersection where (a, b, k) = ('cf', 'sup', 10)"
    result = cli("sql", "demo", "--format", "csv", query, "--home", demo[0])
    assert min(map(int, table(result)[1])) > 300
    assert "Generated data" in result.stderr


def test_sql_with_no_query_explains_the_relations(published):
    listing = published.cli("sql").stdout
    for part in ("accuracy (view)", "Average precision", "overlap_of(names) (macro)"):
        assert part in listing


def test_the_macro_compares_ablation_variants(demo):
    query = "select count(distinct k) as n from overlap_of(['sup', 'cf']) where shared > 0"
    assert table(cli("sql", "demo", query, "--format", "csv", "--home", demo[0]))[1] == ["5"]


@pytest.mark.parametrize(
    ("query", "message"), [("from acuracy", "accuracy"), ("drop view accuracy", "read-only")]
)
def test_a_bad_query_is_a_plain_error(published, query, message):
    result = published.cli("sql", query)
    assert result.exit_code == 1
    assert message in result.stderr


def test_sql_imports_nothing_heavy(published):
    code = (
        "import sys; from pipelines.cli import main; main(standalone_mode=False); "
        "print({'dagster', 'numba', 'polars', 'pydantic', 'scipy'} & set(sys.modules))"
    )
    arguments = ["sql", published.file, "from accuracy", "--home", published.home]
    command = [sys.executable, "-c", code, *arguments]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "sup" in output
    assert output.endswith("set()\n")


@pytest.mark.slow
@pytest.mark.parametrize("module", ["init", "recommenders.base", "steps", "study.study", "api"])
def test_any_part_can_be_the_first_import(module):
    assert subprocess.run([sys.executable, "-c", f"import pipelines.{module}"]).returncode == 0


def test_sql_before_any_run_says_so(project):
    assert "no results yet" in project.cli("sql", "from accuracy").stderr


def test_formulas_stay_text_in_csv(published):
    query = "select '=1+1' as \"@a\", -1.5 as b, null as c"
    command = ["sql", query, "--format", "csv"]
    assert table(published.cli(*command)) == [["'@a", "b", "c"], ["'=1+1", "-1.5", ""]]
    assert table(published.cli(*command, "--verbatim"))[1][0] == "=1+1"


def test_hostile_names_stay_text_in_sql_and_html(tmp_path):
    project, name = Project(tmp_path / "it's"), "a\"b'); <script>$x"
    project.write_pairs(random_pairs(), ['who"', "item_id"])
    project.write_items([item | {name: item["title"]} for item in random_items()])
    project.configure(
        interactions={"user": 'who"'},
        items={"attributes": [name, "tags"]},
        recommenders={"sup": {"algorithm": "sup", "ablate": True}},
    )
    assert project.cli("run").exit_code == 0
    assert (f"sup_{name}",) in project.rows("select recommender from accuracy")
    report = project.results.with_name("report.html").read_text()
    assert "&lt;script&gt;" in report
    assert "<script>" not in report


def test_a_folder_refuses_another_study_of_the_same_name(published, tmp_path):
    other = Project(tmp_path / "other")
    other.home = published.home
    for command in ("run", "sql"):
        assert f"holds the results of {published.file}" in other.cli(command).stderr


def test_a_project_can_move_with_its_results(tmp_path):
    Project(tmp_path / "old").run()
    (tmp_path / "old").rename(tmp_path / "new")
    assert Project(tmp_path / "new").cli("sql", "from accuracy").exit_code == 0
