"""report.html in a browser, and its tables and figures as files."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from pipelines.warehouse.database import Database
from tests.helpers import Project, cli, random_items, random_pairs

HOSTILE = '=1+1 <script>document.title="x"</script> $a_b^{ \\input & 100% #~ [x] "é"'
SMALLEST_TYPE = """Math.min(...[...document.querySelectorAll("body *")].map(
    element => parseFloat(getComputedStyle(element).fontSize)))"""
OVERFLOW = "document.documentElement.scrollWidth - window.innerWidth"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Thirty recommenders, with hostile titles, ids and an attribute's name."""
    project = Project(tmp_path_factory.mktemp("hostile"))
    project.write_pairs([(f"@{user}", f"={item}") for user, item in random_pairs()])
    items = random_items()
    for item in items:
        title = item["title"]
        item |= {"item_id": f"={item['item_id']}", "title": f"{HOSTILE} {title}", HOSTILE: title}
    project.write_items(items)
    many = {
        f"my_long-named_model_{n}": {"algorithm": "user-knn", "neighbours": n} for n in range(1, 29)
    }
    project.configure(
        items={"attributes": ["title", HOSTILE]},
        recommenders=many | {"sup": {"algorithm": "sup", "ablate": True}},
    ).run(charts=True)
    return project


def opened(browser, report, width=1280, **options):
    page = browser.new_page(viewport={"width": width, "height": 900}, **options)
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
def test_the_reader_picks_a_user_and_recommenders(demo, browser):
    page = opened(browser, demo[0] / "demo" / "report.html")
    page.select_option("#picker select", "17")
    page.get_by_label("sequence").check()
    page.get_by_label("hybrid").uncheck()
    assert page.locator(".example:visible h4").all_inner_texts() == ["Example 17"]
    assert page.locator(".lists > .hybrid:visible").count() == 0
    shown = page.locator(".lists > div:visible", has=page.locator("h5", has_text="sequence"))
    with Database(demo[0] / "demo" / "results.duckdb", read_only=True) as db:
        listed = db.values(
            "select title from examples where (example, recommender) = (17, 'sequence')"
        )
    assert shown.locator("li").all_inner_texts() == listed


@pytest.mark.slow
def test_it_reads_with_scripts_off(demo, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto((demo[0] / "demo" / "report.html").as_uri())
    assert page.locator(".example:visible").count() == 3
    assert not page.locator("#picker").is_visible()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
def test_in_print_it_holds_no_id_or_folder_and_nothing_is_cut_off(hostile, browser, tmp_path):
    page = opened(browser, hostile.results.with_name("report.html"), 680, color_scheme="dark")
    page.emulate_media(media="print")
    assert page.evaluate(OVERFLOW) <= 0
    assert page.evaluate(SMALLEST_TYPE) >= 8 * 96 / 72
    pdf = page.pdf(path=tmp_path / "report.pdf", display_header_footer=True)
    words = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"])
    assert b"Novelty" in words  # from a folded table
    for private in (b"@u", hostile.folder.name.encode(), b"file:"):
        assert private not in words
    assert b"file:" not in pdf


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
def test_in_print_the_situations_start_on_the_first_page(demo, browser, tmp_path):
    opened(browser, demo[0] / "demo" / "report.html").pdf(path=tmp_path / "a.pdf", format="A4")
    first_page = subprocess.check_output(["pdftotext", "-l", "1", tmp_path / "a.pdf", "-"])
    assert b"Returning users" in first_page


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
    drawn = "".join(ElementTree.parse(tmp_path / "leaderboard.svg").getroot().itertext())
    for part in ("Every recommender: study", "collaborative", "my_long"):
        assert part in drawn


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
