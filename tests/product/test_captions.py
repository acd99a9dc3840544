"""What the report says of its figures is what the relations hold."""

import re
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

from pipelines.report.drawing import image
from pipelines.report.figures import FIGURES
from pipelines.report.tables import TABLES
from pipelines.report.templating import template
from pipelines.warehouse.database import Database
from pipelines.words import percent, sentence
from tests.helpers import Project, random_items, random_pairs

JAPANESE = "ジャンルと分類コード"


def report(project):
    return BeautifulSoup(project.results.with_name("report.html").read_text("utf-8"), "lxml")


def text(page, selector):
    return sentence(page.select_one(selector).get_text(" "))


def headings(page, table):
    return [sentence(cell.get_text()) for cell in page.select(f"#table-{table} th")]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """The paper's line-up, with a variant on two attributes first, and no bestsellers."""
    project = Project(tmp_path_factory.mktemp("paper"))
    project.write_pairs(random_pairs(users=120, items=60, density=0.15))
    project.write_items([item | {JAPANESE: item["tags"][0]} for item in random_items(items=60)])
    lineup = {
        "pair": {"algorithm": "sup", "attributes": ["title", "tags"]},
        "cf": {"algorithm": "user-knn"},
        "sup": {"algorithm": "sup", "ablate": True},
        "upa": {"algorithm": "upa"},
    }
    project.configure(recommenders=None).configure(
        items={"attributes": ["title", "tags", JAPANESE]},
        protocol={"primary": "ndcg@3"},
        recommenders=lineup,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        project.run(charts=True)
    return project


def test_the_groups_sizes_and_the_heads_share_are_the_real_ones(paper):
    page = report(paper)
    sizes = paper.rows(
        "select test_users from by_history where recommender = 'cf' order by shortest"
    )
    assert [re.search(r"\((\d+)\)", h)[1] for h in headings(page, "history")[1:]] == [
        str(size) for (size,) in sizes
    ]
    ((head,),) = paper.rows(
        "select countif(band = 'head') / countif(popularity > 0) from item_bands"
    )
    assert head < 0.195
    for table in ("bands", "diversity"):
        assert f"the {percent(head)} " in text(page, f"#table-{table} .caption")
    assert not page.select("#table-history b, #table-bands b")


def test_coverage_is_said_to_be_one_folds(paper):
    per_fold = "select count(distinct item_id) / 60 from recommendations where recommender = 'cf' "
    shares = paper.rows(f"{per_fold} and rank <= 3 group by fold")
    row = next(tr for tr in report(paper).select("#table-leaderboard tr") if "cf" in tr.text)
    assert row.select("td")[-1].text.strip() == f"{np.mean(shares):.4f}"
    assert "that one fold's lists hold" in text(report(paper), "#table-leaderboard .caption")


def test_the_bestsellers_have_a_whole_row_and_no_metric_shows_twice(paper):
    page = report(paper)
    row = next(tr for tr in page.select("#table-leaderboard tr") if "bestsellers" in tr.text)
    assert all(cell.text.strip() for cell in row.select("td"))
    assert [name for name in headings(page, "leaderboard") if "nDCG" in name] == ["nDCG@3"]


def test_the_papers_displays_stand_together_in_its_order(paper):
    page = report(paper)
    titles = " ".join(title.text for title in page.select("#paper h4"))
    assert re.findall(r"\((\w+ \w+)\)", titles) == [
        *("Table 1", "Table 2", "Figure 1", "Table 4", "Table 5", "Figure 3"),
        *("Figure 5a", "Figure 5b", "Figure 5c"),
    ]
    pairs = [tr.select("td")[:2] for tr in page.select("#table-paper_pairs tbody tr")]
    named = dict.fromkeys(tuple(cell.text.strip() for cell in pair) for pair in pairs)
    assert list(named) == [("sup", "cf"), ("upa", "cf"), ("sup", "upa")]
    for table in ("map_by_attribute", "ablation"):
        rows = [cell.text.strip() for cell in page.select(f"#table-{table} td:first-child")]
        assert list(dict.fromkeys(rows))[-2:] == ["title + tags", "All attributes"]
    assert [link["href"] for link in page.select("nav a")] == [
        f"#{section['id']}" for section in page.select("#evidence ~ section")
    ]


@pytest.mark.parametrize(("alone", "is_explained"), [("0.9", True), ("0.001", False)])
def test_a_variant_that_beats_its_whole_is_explained(paper, alone, is_explained):
    with Database(paper.results, read_only=True) as db:
        db.run(
            "create temp table ablation as select 'sup' as variant_of, 'tags' as attribute, "
            f"{alone} as value, value / 0.05 as share"
        )
        caption = TABLES["ablation"].grid(db).caption
    assert ("sup scores higher on tags alone" in caption) == is_explained


def test_no_chart_has_two_lines_of_one_colour_or_cuts_a_label_off(paper):
    with Database(paper.results, read_only=True) as db:
        for name in ("accuracy", "jaccard", "paper_map", "paper_jaccard"):
            FIGURES[name].draw(db, figure := Figure())
            colours = [line.get_color() for line in figure.axes[0].lines]
            assert len(set(colours)) == len(colours) == 3
        assert JAPANESE in image(FIGURES["ablation"], db).decode()


@pytest.mark.parametrize(
    ("leads", "crossing", "words"),
    [
        ([3, 2, 1], [], "Collaborative filtering scores higher than content at every"),
        ([-1, -2, -3], [], "Content scores higher than collaborative filtering at every"),
        ([3, -1, -2], [2.5], "Below about 2.5 users an item"),
        ([-1, 1, -2], [2.5], "Neither family leads at every sample size"),
    ],
)
def test_the_curves_sentence_fits_its_points(leads, crossing, words):
    curve = [{"difference": lead, "users_per_item": 9, "low": 1, "high": 2} for lead in leads]
    nothing = {"figures": {}, "tables": {"curve": SimpleNamespace(rows=[])}}
    assert words in template("evidence/curve.html").render(nothing, curve=curve, crossing=crossing)


def test_a_dozen_users_of_ratings_alone_get_no_curve_no_bold_and_no_word_of_text(project):
    project.write_pairs(random_pairs(users=12))
    project.configure(items=None, recommenders={"sup": None}, analysis={"curve": True}).run()
    page = report(project)
    assert not page.select("#curve, td b")
    assert "without text" not in page.text
    assert "Too few to tell: 12 users." in text(page, "#situations")


def test_the_trend_breaks_where_the_protocol_changed(published):
    published.configure(recommenders={"cf": {"algorithm": "user-knn", "neighbours": 5}}).run()
    assert "break" not in text(report(published), "#figure-trend")
    published.configure(protocol={"hidden": 1}).run()
    assert "The lines break where the protocol" in text(report(published), "#figure-trend")
    with Database(published.results, read_only=True) as db:
        FIGURES["trend"].draw(db, figure := Figure())
    assert np.isnan(figure.axes[0].lines[0].get_ydata()).tolist() == [False, False, True, False]


def test_a_heading_stands_above_the_key(published):
    with Database(published.results, read_only=True) as db:
        svg = image(FIGURES["leaderboard"], db, heading="Heading")
    tops = {words.text: words.get("y") for words in BeautifulSoup(svg, "xml").select("text")}
    assert float(tops["collaborative"]) > float(tops["Heading"]) + 10


def test_a_split_by_time_gives_its_dates(project):
    days = np.random.default_rng(0).integers(1, 29, len(pairs := random_pairs(users=80)))
    rows = [(*pair, f"2026-02-{day:02}") for pair, day in zip(pairs, days, strict=True)]
    project.write_pairs(rows, ("user_id", "item_id", "day"))
    protocol = {"split": "time", "dates": ["2026-02-22"], "window_days": 7}
    project.configure(protocol=None).configure(
        interactions={"time": "day"}, protocol=protocol
    ).run()
    page = report(project)
    assert "from 22 February to 28 February 2026" in text(page, ".task")
    assert "1 window of 7 days from 22 February" in text(page, "#accuracy p")
