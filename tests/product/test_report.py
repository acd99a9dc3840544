"""report.html in a browser, and its tables and figures as files."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.helpers import Project, cli, random_items, random_pairs

HOSTILE = '=1+1 <script>document.title="x"</script> $a_b^{ \\input & 100% #~ [x] "é"'
OVERFLOW = "document.documentElement.scrollWidth - window.innerWidth"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Thirty recommenders, with hostile titles, ids and an attribute's name."""
    project = Project(tmp_path_factory.mktemp("hostile"))
    project.write_pairs([(f"@{user}", f"={item}") for user, item in random_pairs()])
    items = [it | {"item_id": f"={it['item_id']}", HOSTILE: it["title"]} for it in random_items()]
    project.write_items([it | {"title": f"{HOSTILE} {it['title']}"} for it in items])
    many = {
        f"my_long-named_model_{n}": {"algorithm": "user-knn", "neighbours": n} for n in range(1, 29)
    }
    project.configure(
        items={"attributes": ["title", HOSTILE]},
        recommenders=many | {"sup": {"algorithm": "sup", "ablate": True}},
    ).run(charts=True)
    return project


def opened(browser, report, width=1280):
    page = browser.new_page(viewport={"width": width, "height": 900})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert min(page.eval_on_selector_all("img", "all => all.map(it => it.naturalWidth)")) > 100
    assert page.evaluate(OVERFLOW) <= 0
    return page


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 400])
def test_the_report_opens_offline_and_answers_first(demo, browser, width):
    page = opened(browser, demo[0] / "demo" / "report.html", width)
    assert page.inner_text("h1") == "Build a hybrid recommender."
    text = page.inner_text("body")
    for part in ("Generated data", "sparsity", "MAP@100", "UCOV@10", "CCOV@10", "Example 1"):
        assert part in text
    assert page.evaluate("document.querySelector('.task').getBoundingClientRect().bottom") < 700


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 400])
def test_hostile_text_stays_text_and_user_ids_stay_out(hostile, browser, width):
    page = opened(browser, hostile.results.with_name("report.html"), width)
    assert HOSTILE in page.inner_text("#table-ablation")
    assert HOSTILE in page.inner_text(".example")
    assert page.locator("script").count() == 1  # our own
    assert "@u" not in page.content()
    assert str(hostile.folder) not in page.content()


@pytest.mark.slow
def test_tables_and_figures_export_as_text(hostile, tmp_path):
    for what in ("tables", "figures"):
        assert hostile.cli("export", what, "-o", tmp_path).exit_code == 0
    with (tmp_path / "ablation.csv").open() as file:
        assert [row[0] for row in csv.reader(file)] == [
            "Attributes",
            f"'{HOSTILE}",
            "title",
            "All attributes",
        ]
    leaderboard = (tmp_path / "leaderboard.tex").read_text()
    assert r"\textbf{" in leaderboard
    assert "Given-2 split with 3 folds" in leaderboard
    assert "my_long" in "".join(
        ElementTree.parse(tmp_path / "leaderboard.svg").getroot().itertext()
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_latex_compiles(hostile, demo, tmp_path):
    hostile.cli("export", "tables", "-o", tmp_path / "hostile")
    hostile.cli("export", "items", "-o", tmp_path / "hostile" / "items.tex")
    cli("export", "demo", "tables", "-o", tmp_path / "demo", "--home", demo[0])
    assert r"$^*$" in (tmp_path / "demo" / "leaderboard.tex").read_text()
    tables = [
        rf"\input{{{file.relative_to(tmp_path)}}}\clearpage" for file in tmp_path.glob("*/*.tex")
    ]
    assert len(tables) > 25
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([start, *tables, r"\end{document}"]))
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout[-1000:]
