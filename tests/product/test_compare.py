"""`recsys compare`: several studies and seeds, in one database, report and paper."""

import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from statistics import mean, stdev
from unittest.mock import patch

import pytest
from scipy.stats import ttest_1samp

from pipelines.compare.output import OutputFolder
from pipelines.compare.seeds import Seeds
from pipelines.compare.sources import SharedSources
from pipelines.study.locate import locate
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from pipelines.watcher import Watcher
from recsys import text
from recsys.errors import Problem
from tests.helpers import Project, cli, random_items, random_pairs

ASKED = "--metrics", "map,tail", "--metrics", "CCOV", "--cutoffs", "3,10", "--model", "cf"
ODD = "жанр & 100% <b>"


@pytest.fixture(autouse=True, scope="module")
def _no_report_for_a_seed():
    with patch("pipelines.report.page.page", return_value=""):
        yield


def tastes(folder):
    """Each user keeps to one of three groups of items, of which the content says nothing."""
    project = Project(folder)
    pairs = random_pairs(users=60, density=0.7)
    project.write_pairs([pair for pair in pairs if int(pair[0][1:]) % 3 == int(pair[1][1:]) % 3])
    return project.configure(name="tastes")


def noise(folder):
    project = Project(folder)
    project.write_items([item | {ODD: item["tags"]} for item in random_items()])
    (folder / "tail.sql").write_text("select count(*) filter (rank > 1) / k from hits_within")
    return project.configure(
        name="no_signal",
        items={"attributes": ["title", ODD]},
        protocol={"seed": 7, "metrics": ["tail.sql"], "max_test_users": 32},
        recommenders={"upa": {"algorithm": "upa", "ablate": True}},
    )


class Compared:
    def __init__(self, folder):
        self.tastes, self.noise = tastes(folder / "tastes"), noise(folder / "noise")
        self.home, self.out = folder / "home", folder / "out"
        self.tastes.home = self.home
        self.tastes.run()
        self.own_files = self.files_of_tastes()
        self.printed = self.again().stdout

    def again(self):
        files = self.tastes.file, self.noise.file
        result = cli("compare", *files, "--seeds", 2, "-o", self.out, "--home", self.home, *ASKED)
        assert result.exit_code == 0, result.output
        return result

    def files_of_tastes(self):
        files = (path for path in (self.home / "tastes").rglob("*") if "seeds" not in path.parts)
        return {path: path.read_bytes() for path in files if path.is_file()}

    def rows(self, query):
        with Database(self.out / "results.duckdb", read_only=True) as db:
            return db.rows(query)

    def run_of(self, study, seed):
        (path,) = (self.home / study / "build" / "seeds" / str(seed)).glob("published/*/*.duckdb")
        return Database(path, read_only=True)


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    return Compared(tmp_path_factory.mktemp("compared"))


def approx(rows):
    return [pytest.approx(row, abs=1e-12) for row in rows]


@pytest.mark.slow
def test_each_figure_is_that_of_the_study_run_alone(compared, tmp_path):
    alone = noise(tmp_path).configure(protocol={"seed": 8})
    alone.run()
    alone.results = alone.home / "no_signal" / "results.duckdb"
    for relation in ("accuracy", "coverage", "jaccard", "intersection", "leaderboard"):
        own = f"from {relation} where (study, seed) = ('no_signal', 8) order by all"
        expected = alone.rows(f"from {relation} order by all")
        assert compared.rows(f"select * exclude (study, seed) {own}") == approx(expected)
    runs = compared.rows("select distinct study, seed from accuracy order by all")
    assert runs == [("no_signal", 7), ("no_signal", 8), ("tastes", 0), ("tastes", 1)]
    assert not compared.rows("from duckdb_columns() where not internal and comment is null")


@pytest.mark.slow
def test_own_results_are_used_and_left_alone_and_nothing_runs_twice(compared):
    assert not (compared.home / "tastes" / "build" / "seeds" / "0").exists()
    assert not (compared.home / "no_signal" / "published").exists()
    again = compared.again()
    assert again.stdout == compared.printed
    assert "seed" not in again.stderr
    assert compared.files_of_tastes() == compared.own_files


@pytest.mark.slow
def test_a_user_counts_once_however_many_seeds_test_them(compared):
    by_user = defaultdict(list)
    own = compared.home / "tastes" / "published" / "000001" / "results.duckdb"
    ((rival, users, p, gain),) = compared.rows(
        "select strongest_other, test_users, p, gain from gains "
        "where (study, recommender, measure) = ('tastes', 'sup', 'MAP@10')"
    )
    for db in (Database(own, read_only=True), compared.run_of("tastes", 1)):
        with db:
            for user, difference in db.rows(
                "select user_id, sum(if(recommender = 'sup', map, -map)) from user_metrics "
                "join users using (user_code) where k = 10 and recommender in ('sup', 'cf') "
                "group by all"
            ):
                by_user[user].append(difference)
    means = [mean(differences) for differences in by_user.values()]
    ((best,),) = compared.rows(
        "select avg(map) from accuracy where (study, recommender, k) = ('tastes', 'cf', 10)"
    )
    assert (rival, users) == ("cf", len(means))
    assert (p, gain) == pytest.approx((ttest_1samp(means, 0).pvalue, mean(means) / best), 1e-6, 0)
    # Where seeds test other samples of the users, the users are still counted once.
    ((users,),) = compared.rows("select max(test_users) from gains where study = 'no_signal'")
    assert 32 < users <= 40


@pytest.mark.slow
def test_the_table_marks_the_best_two_and_the_gain(compared):
    figures = defaultdict(list)
    for name, value in compared.rows(
        "select recommender, map from lineup_accuracy where (study, k) = ('tastes', 10)"
    ):
        figures[name].append(value)
    best, second, _ = sorted(figures.values(), key=mean, reverse=True)
    table = (compared.out / "tables" / "tastes" / "results.tex").read_text()
    assert r"Recommender & MAP@3 & MAP@10 & CCOV@3 & CCOV@10 \\" in table
    assert rf"\textbf{{{mean(best):.4f} $\pm$ {stdev(best):.4f}}}" in table
    assert rf"\underline{{{mean(second):.4f} $\pm$ {stdev(second):.4f}}}" in table
    assert rf"& +{mean(best) / mean(second) - 1:.1%}\rlap{{$^*$}} &".replace("%", r"\%") in table
    assert "tail@3" in (compared.out / "tables" / "results.tex").read_text()
    assert compared.rows("select study, winning_family from density order by study") == [
        ("no_signal", None),
        ("tastes", "collaborative"),
    ]
    assert "Collaborative filtering beats content on tastes. Neither family" in compared.printed


@pytest.mark.slow
def test_a_gain_has_its_rival_and_its_star_and_a_caption_has_one_number(compared):
    ((rival, gain),) = compared.rows(
        "select strongest_other, gain from gains "
        "where (study, recommender, measure) = ('tastes', 'cf', 'MAP@10') and significant"
    )
    rival = "bestsellers" if "popular" in rival else rival
    assert re.search(rf"Gain of cf over {rival} .*\{gain:+.1%}\*", compared.printed)
    assert "The study tastes lacks the metric tail." in " ".join(compared.printed.split())
    for file in compared.out.rglob("*.tex"):
        assert not re.search(r"(Table|Figure)s? \d", file.read_text("utf-8"))


@pytest.mark.slow
def test_unlike_studies_fill_what_they_can_and_keep_algorithms_apart(tmp_path):
    one, other = tastes(tmp_path / "one"), Project(tmp_path / "other")
    other.configure(
        protocol={"primary": "mrr@3"},
        recommenders={"cf": {"algorithm": "item-knn"}, "sup": None, "u": {"algorithm": "user-knn"}},
    )
    out = tmp_path / "out"
    result = cli("compare", one.file, other.file, "--model", "sup", "-o", out, "--home", one.home)
    assert "The study study lacks the recommender sup." in " ".join(result.stdout.split())
    for name in ("cf (user-knn)", "cf (item-knn)"):
        (line,) = (line for line in result.stdout.splitlines() if f"  {name}  " in line)
        assert len(re.findall(r"\d\.\d+", line)) == 6  # each study's three measures
        assert f"\n{name} &" in (out / "tables" / "overview.tex").read_text()
    assert "CF is <i>u</i>." in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "sql", "message"),
    [
        ("tail.sql", "select count(*) from hits_within", 'both are the metric "tail"'),
        ("mine.sql", "-- @metric tail\nselect count(*) from hits_within", 'the label "tail"'),
    ],
)
def test_different_metrics_cannot_share_a_column(project, tmp_path, name, sql, message):
    (project.folder / name).write_text(sql)
    project.configure(protocol={"metrics": [name]})
    assert message in project.cli("compare", noise(tmp_path / "noise").file).stderr


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_paper_compiles_with_its_figures(compared, tmp_path):
    folder = shutil.copytree(compared.out, tmp_path / "copy")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    finished = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = finished.stdout.decode(errors="replace").replace("\n", "")
    assert finished.returncode == 0, log
    assert "Overfull \\hbox" not in log
    figures = [path.relative_to(folder).as_posix() for path in folder.glob("figures/**/*.pdf")]
    assert {"figures/density.pdf", "figures/no_signal/paper_sup_upa.pdf"} <= set(figures)
    assert all(figure in log for figure in figures)


@pytest.mark.slow
def test_the_report_fits_a_phone_and_shows_users_text_as_text(compared, browser):
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto((compared.out / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert ODD in page.inner_text("#study-no_signal")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
    assert len(ids) == len(set(ids))
    page.close()


@pytest.mark.slow
def test_seeds_share_input_and_text_and_keep_their_work_over_a_stop_or_an_edit(project):
    # `random()` makes the input one that every run reads again, as a database server's is.
    project.configure(interactions={"where": "random() < 2"})
    made, make = Counter(), Build._make

    def counted(build, step, recipe):
        if step.name == "hits" and made[step.name] == 1 and not made["stops"]:
            made["stops"] += 1
            raise KeyboardInterrupt
        made[step.name] += step.make.__module__ != SharedSources.__module__  # a copy is no reading
        return make(build, step, recipe)

    def run():
        return list(Seeds(locate(project.file), project.home, Watcher()).publications(2))

    with patch.object(Build, "_make", counted):
        with pytest.raises(KeyboardInterrupt):
            run()
        assert (made["raw_interactions"], made["raw_items"], made["lists_cf"]) == (1, 1, 2)
        run()
        assert (made["raw_items"], made["lists_cf"], made["hits"]) == (1, 2, 2)
        project.configure(recommenders={"sup": {"algorithm": "sup", "neighbours": 3}})
        with patch.object(text, "count_terms", wraps=text.count_terms) as tokenise:
            run()
    assert (made["lists_cf"], made["lists_sup"], tokenise.call_count) == (2, 4, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study.toml"], 'two of the studies are named "study"'),
        (["absent.toml"], "neither a study file nor a preset"),
        (["--seeds", 0], "from 1 to 100"),
        (["--metrics", "ndgc"], 'unknown metric "ndgc"; did you mean "ndcg"'),
        (["--cutoffs", "3,5"], r"study has the cutoffs \[3, 10\], and not 5"),
        (["--cutoffs", "ten"], "not a valid integer"),
        (["--model", "mine"], 'unknown model "mine"; choose from "cf", "sup"'),
        (["-o", "home/study"], "the study's own files"),
        (["-o", "mine"], "paper.tex is there already, and no comparison wrote it"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(project, monkeypatch, arguments, message):
    monkeypatch.chdir(project.folder)
    (project.home / "study" / "published").mkdir(parents=True)
    (project.folder / "mine").mkdir()
    (project.folder / "mine" / "paper.tex").write_text("My thesis")
    result = project.cli("compare", *arguments)
    assert result.exit_code != 0
    assert re.search(message, result.stderr)
    assert not list(project.home.rglob("*.duckdb"))


def test_a_folder_loses_only_the_last_comparisons_files(tmp_path):
    out, database = tmp_path / "out", tmp_path / "new.duckdb"
    with Database(database) as db:
        db.run("create table accuracy as select 1")
    OutputFolder(out, []).write(database, {"tables/a/map.tex": b"", "report.html": b"old"})
    (out / "notes.txt").write_text("mine")
    analyst = "import duckdb, os; db = duckdb.connect('results.duckdb'); "
    analyst += (
        "db.execute('create table mine as select 1'); print(flush=True); input(); os._exit(0)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", analyst], cwd=out, **pipes) as process:
        process.stdout.readline()
        with pytest.raises(Problem, match="open for writing"):
            OutputFolder(out, [])
        process.communicate(b"\n")
    assert (out / "results.duckdb.wal").exists()
    OutputFolder(out, []).write(database, {"report.html": b"new"})
    left = {path.name for path in out.rglob("[!.]*") if path.is_file()}
    assert left == {"notes.txt", "report.html", "results.duckdb"}
    with Database(out / "results.duckdb") as db:
        assert db.values("show tables") == ["accuracy"]
