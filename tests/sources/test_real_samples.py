"""The readers on real files, which may not be redistributed and so lie outside the project."""

from html import unescape

import pytest
from bs4 import BeautifulSoup

from pipelines.sources.citeulike.pages import CiteULikePages
from pipelines.sources.imdb.title_page import parse_title_page
from tests.helpers import SHARED, needs_real_data
from tests.sources.helpers import item, statuses

pytestmark = [needs_real_data, pytest.mark.slow]
DATA = SHARED / "data"


def words_shown(body):
    page = BeautifulSoup(body, "lxml", from_encoding="utf-8")
    return "".join(unescape(page.get_text()).split())


@pytest.mark.parametrize(
    ("file", "release", "counts"),
    [
        ("legacy/tt0478970_title.html", "2015-07-16", (5, 3, 3, 2, 1)),
        ("legacy/tt0114814_title_2018.html", "1995-07-19", (5, 3, 4, 1, 1)),
        ("modern/tt0114814_title_2022.html", "1995-08-16", (5, 4, 3, 1, 1)),
        ("modern/tt1300570_title_no_plot.html", "2006-12", (5, 1, 3, 0, 2)),
        ("modern/tt4154796_title_2026.html", "2019-04-25", (5, 3, 3, 3, 2)),
    ],
)
def test_a_title_page_gives_what_it_shows(file, release, counts):
    body = (DATA / "imdb-pages" / file).read_bytes()
    film, shown = parse_title_page(body), words_shown(body)
    lists = ("keywords", "genres", "stars", "writers", "directors")
    assert (film["release"], tuple(len(film[name]) for name in lists)) == (release, counts)
    assert bool(film["synopsis"]) == bool(film["review"]) == ("no_plot" not in file)
    for text in [
        film["title"],
        film["synopsis"],
        *film["stars"],
        *film["writers"],
        *film["directors"],
    ]:
        assert "".join((text or "").split()) in shown


def test_no_other_page_passes_for_a_title_page():
    others = [file for file in (DATA / "imdb-pages").glob("*/*") if "_title" not in file.name]
    assert {parse_title_page(file.read_bytes()) for file in others} == {None}


@pytest.mark.parametrize(("article", "year"), [(1073448, "2006"), (423382, "2003")])
def test_an_article_page_gives_what_it_shows(article, year):
    body = (DATA / "citeulike-site" / f"article_{article}.html").read_bytes()
    found, shown = CiteULikePages().parse(body), words_shown(body)
    assert (found["year"], len(found["authors"]), len(found["tags"])) == (year, 6, 4)
    for text in [found["title"], found["abstract"], found["publication"], *found["tags"]]:
        assert "".join(text.split()) in shown


@pytest.mark.parametrize(
    ("folder", "keys", "counts"),
    [
        ("ml-100k", {"source": "movielens"}, (943, 100_000, 1682)),
        ("ml-1m", {"source": "movielens"}, (6040, 1_000_209, 3883)),
        ("ml-latest-small", {"source": "movielens"}, (610, 100_836, 9742)),
        ("citeulike-a", {"attributes": ["tags"]}, (5551, 204_986, 16_980)),
        ("citeulike-t", {}, (7947, 134_860, 25_975)),
        (
            "citeulike-a-subset-1929",
            {"source": "citeulike-a", "attributes": ["title"]},
            (50, 2135, 1929),
        ),
    ],
)
def test_a_dataset_has_its_published_counts(study, folder, keys, counts):
    study.configure(interactions={"source": folder, "path": str(DATA / folder)} | keys)
    rows = study.built(
        "raw_interactions", "select count(distinct user_id), count(*) from raw_interactions"
    )
    assert rows[0] + study.built("raw_items", "select count(*) from raw_items")[0] == counts


def test_every_title_in_the_dump_samples_is_found(project):
    folder = DATA / "imdb-tsv-samples"
    rows = [line.split("\t") for line in (folder / "title.basics.tsv").read_text().splitlines()[1:]]
    project.write_items({"item_id": f"i{n}", "imdb_id": row[0]} for n, row in enumerate(rows))
    project.configure(
        items={"attributes": ["imdb_id"]},
        content=[{"source": "imdb-datasets", "path": str(folder)}],
    )
    assert statuses(project) == {"found": 75}
    film = item(project, "i1")
    assert (film["release"], film["genres"]) == (rows[1][5], rows[1][8].split(","))
    assert (len(film["directors"]), len(film["writers"])) == (1, 2)
