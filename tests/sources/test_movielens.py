from datetime import datetime

import pytest

from tests.helpers import Project
from tests.sources import formats
from tests.sources.formats import movielens_csv, movielens_dat, serve_files, write, zipped
from tests.sources.helpers import item, problem
from tests.sources.server import Reply, closed_port

TITLE = "Café: Deux, Le (1999)"
FLAGS = "|".join("1" if place in (4, 18) else "0" for place in range(19))
FILMS = f"9::{TITLE}::Children's|Western\n8::None::(no genres listed)\n"
LAYOUTS = {
    "100k": {
        "u.data": "1\t9\t4\t86400\n1\t8\t3\t0\n",
        "u.item": f"9|{TITLE}|01-Jan-1999||url|{FLAGS}\n8|None||||1{'|0' * 18}\n".encode("latin-1"),
    },
    **{
        name: {
            "ratings.dat": "1::9::4::86400\n1::8::3::0\n",
            "movies.dat": FILMS.encode(code),
            third: "",
        }
        for name, code, third in [("1m", "latin-1", "users.dat"), ("10m", "utf-8", "tags.dat")]
    },
    "25m": {
        "ratings.csv": "userId,movieId,rating,timestamp\r\n1,9,4.0,86400\r\n1,8,3.0,0\r\n",
        "movies.csv": f'movieId,title,genres\n9,"{TITLE}",Children\'s|Western\n'
        "8,None,(no genres listed)\n",
    },
}
ZIP = zipped(movielens_dat())


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("path", ["ml", "ml.zip"])
def test_every_layout_reads_alike(study, layout, path):
    write(study.folder / "ml", LAYOUTS[layout])
    write(study.folder, {"ml.zip": zipped(LAYOUTS[layout])})
    study.configure(interactions={"source": "movielens", "path": path})
    query = "select user_id, item_id, rating, time from raw_interactions order by all"
    assert study.built("raw_interactions", query) == [
        ("1", "8", 3, None),
        ("1", "9", 4, datetime(1970, 1, 2)),
    ]
    assert study.built("items") == [("8", "None", []), ("9", TITLE, ["Children's", "Western"])]


@pytest.mark.parametrize("code", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("setting", [{"encoding": "utf-8"}, {"dataset": "ml-10m"}])
def test_titles_in_another_encoding_than_the_releases_are_never_garbled(study, code, setting):
    write(study.folder / "ml", LAYOUTS["1m"] | {"movies.dat": FILMS.encode(code)})
    study.configure(interactions={"source": "movielens", "path": "ml"})
    assert 'set encoding = "utf-8"' in problem(study)
    assert item(study.configure(interactions=setting), 9)["title"] == TITLE


def test_a_download_serves_every_study_and_its_rows_say_where_they_came_from(study, server):
    checksums = serve_files(server, {"ml-1m.zip": ZIP})
    study.configure(
        interactions={"source": "movielens", "base_url": server.url, "checksums": checksums}
    )
    query = "select distinct _origin, _fetched_at is not null from raw_interactions"
    assert study.built("raw_interactions", query) == [(f"{server.url}/ml-1m.zip", True)]
    other = Project(study.folder / "other")
    other.home, other.settings = study.home, study.settings
    assert len(other.configure(name="other").built("items")) == 40
    assert server.asked() == ["/ml-1m.zip"]


@pytest.mark.parametrize(
    ("dataset", "reply", "message"),
    [
        ("ml-1m", ZIP, "its checksum is"),
        ("ml-latest-small", ZIP[:-100], "cut short"),
        ("ml-latest-small", Reply(ZIP[:100], headers={"Content-Length": len(ZIP)}), "cut short"),
        ("ml-1m", Reply(headers={"Content-Length": 10**10}), "over the limit"),
        ("ml-1m", Reply(status=404), "not found"),
        ("ml-1m", None, "cannot reach"),
    ],
    ids=["checksum", "short file", "short reply", "oversized", "404", "no network"],
)
def test_a_failed_download_names_the_local_route_and_keeps_nothing(
    study, server, dataset, reply, message
):
    server.routes[f"/{dataset}.zip"] = reply
    url = server.url if reply else closed_port()
    study.configure(interactions={"source": "movielens", "dataset": dataset, "base_url": url})
    said = problem(study)
    assert message in said
    assert "set path under [interactions]" in said
    assert not list(study.home.rglob("*.zip*"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(movielens_dat(), "../"), 'unsafe path "../ratings.dat"'),
        (zipped(movielens_dat(), "/abs/"), "unsafe path"),
        (ZIP[:-100], "not a whole, readable zip"),
        (zipped({"notes.txt": ""}), "is not one MovieLens release"),
        (zipped({"a/ratings.dat": "", "b/movies.dat": ""}), "is not one MovieLens release"),
        (zipped({"ratings.dat": "1::1::5::0\n"}), "has no movies.dat"),
        (zipped(movielens_dat() | {"ratings.dat": "1::1::five::0\n"}), "ratings.dat"),
    ],
    ids=["climbing", "absolute", "short", "other", "two releases", "no films", "bad rating"],
)
def test_a_bad_zip_is_refused(study, content, message):
    write(study.folder, {"ml.zip": content})
    assert message in problem(
        study.configure(interactions={"source": "movielens", "path": "ml.zip"})
    )


def test_a_zip_that_unpacks_too_large_is_refused(study, monkeypatch):
    monkeypatch.setattr("pipelines.sources.movielens.release.UNPACKED_LIMIT", 100)
    write(study.folder, {"ml.zip": ZIP})
    assert "is over" in problem(
        study.configure(interactions={"source": "movielens", "path": "ml.zip"})
    )


@pytest.fixture
def borrowing(study):
    write(
        study.folder / "pages", {f"{formats.tt(n)}.html": formats.title_page(n) for n in (1, 2, 3)}
    )
    return study.configure(
        interactions={"source": "movielens", "path": "ml", "links": "later"},
        content=[{"source": "imdb-pages", "path": "pages"}],
    )


def test_a_later_release_lends_its_links_only_where_the_titles_agree(borrowing):
    later = 'movieId,title,genres\n1,"Tale1, The (1991)",Drama\n2,Another Film (1990),Drama\n'
    write(borrowing.folder / "ml", movielens_dat())
    write(borrowing.folder / "later", movielens_csv() | {"movies.csv": later})
    assert item(borrowing, 1)["stars"] == ["Ann Star1"]
    assert item(borrowing, 2)["stars"] is None


def test_no_links_serve_ml_100k(borrowing):
    write(borrowing.folder / "ml", LAYOUTS["100k"])
    write(borrowing.folder / "later", movielens_csv())
    assert "ml-100k's ids are its own" in problem(borrowing)
