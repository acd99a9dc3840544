import gzip
import json

import pytest

from pipelines.sources.imdb.title_page import parse_title_page
from tests.sources import formats
from tests.sources.formats import imdb_dumps, serve_wikimedia, title_page, tt, write
from tests.sources.helpers import item, problem, statuses
from tests.sources.server import Reply


def test_json_ld_takes_entities_objects_and_lists():
    page = title_page(
        1, name="Salt &amp; Smoke", actor={"@type": "Person", "name": "Zoë O&apos;Day"}
    )
    assert parse_title_page(page.encode()) == {
        "title": "Salt & Smoke",
        "synopsis": "A keeper1 minds a lighthouse1.",
        "keywords": ["fog1", "gull1"],
        "genres": ["Comedy"],
        "stars": ["Zoë O'Day"],
        "writers": ["Cy Pen1"],
        "directors": ["Bo Chair1"],
        "review": "Damp1 but stirring1.",
        "release": "1991-01-02",
    }


def test_the_new_layout_gives_the_whole_plot():
    film = {
        "plot": {"plotText": {"plainText": "All of it."}},
        "releaseDate": {"year": 2006, "month": 2},
    }
    data = json.dumps({"props": {"pageProps": {"aboveTheFoldData": film}}})
    page = title_page(1, description="All of...") + f'<script id="__NEXT_DATA__">{data}</script>'
    values = parse_title_page(page.encode())
    assert (values["synopsis"], values["release"]) == ("All of it.", "2006-02")


def test_a_page_without_json_ld_is_read_from_its_markup():
    page = """<h1 itemprop="name">Fog <span id="titleYear">(1999)</span></h1>
        <div class="summary_text" itemprop="description">It lifts.
          <a href="/title/tt1/plotsummary">See more</a></div>
        <span itemprop="creator" itemtype="http://schema.org/Person">
          <b itemprop="name">Cy</b></span>
        <i itemprop="creator" itemtype="http://schema.org/Organization">
          <b itemprop="name">Co</b></i>
    """
    values = {name: value for name, value in parse_title_page(page.encode()).items() if value}
    assert values == {"title": "Fog", "synopsis": "It lifts.", "writers": ["Cy"]}


@pytest.fixture
def dumps(films):
    write(films.folder / "imdb", imdb_dumps())
    return films.configure(content=[{"source": "imdb-datasets", "path": "imdb"}])


def test_quotes_in_a_dump_are_ordinary_and_the_first_three_actors_are_the_stars(dumps):
    titles = [
        (tt(n), title, 1990 + n, r"\N")
        for n, title in enumerate(['"Open', "Mid", 'Shut"'], start=1)
    ]
    billed = [(10, 5, "actor"), (1, 0, "director"), (2, 1, "actor"), (3, 1, "actor")]
    billed += [(4, 2, "actress"), (5, 3, "self")]
    tables = {
        "title.basics.tsv": [("tconst", "primaryTitle", "startYear", "genres"), *titles],
        "title.principals.tsv": [
            ("tconst", "ordering", "nconst", "category"),
            *((tt(2), place, f"nm{person}", job) for place, person, job in billed),
        ],
    }
    write(dumps.folder / "imdb", {name: formats.lines(rows, "\t") for name, rows in tables.items()})
    dumps.configure(content=[dumps.settings["content"][0] | {"min_fill": 0}])
    assert statuses(dumps) == {"found": 3, "absent": 37}
    film = item(dumps, 2)
    assert (film["release"], film["stars"]) == ("1992", ["Name1", "Name2", "Name3"])
    assert film["writers"] == ["Name2"]  # the other has no name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (imdb_dumps()["title.crew.tsv.gz"][:-20], "cut short"),
        (gzip.compress(b"tconst,directors,writers\n"), "tab-separated columns"),
        (gzip.compress(b"tconst\tdirectors\twriters\ntt0000001\tnm1\n"), "2 fields, not 3"),
    ],
    ids=["short", "commas", "ragged"],
)
def test_a_bad_dump_is_named(dumps, content, message):
    write(dumps.folder / "imdb", {"title.crew.tsv.gz": content})
    assert message in problem(dumps)


def test_each_value_comes_from_the_first_source_that_has_one(project):
    own = [
        {"item_id": "i1", "imdb_id": "tt0000001", "Genres": "Own", "synopsis": " "},
        {"item_id": "i2", "imdb_id": 2, "Genres": ""},
        {"item_id": "i3", "imdb_id": '1" } /../'},
    ]
    project.write_items(own)
    write(project.folder / "imdb", imdb_dumps())
    write(project.folder / "pages", {f"{tt(1)}.html": title_page(1)})
    project.configure(
        items={"attributes": ["Genres", "synopsis"]},
        content=[
            {"source": "imdb-pages", "path": "pages", "attributes": ["synopsis", "stars"]},
            {"source": "imdb-datasets", "path": "imdb", "attributes": ["stars", "genres"]},
        ],
    )
    assert item(project, "i1") == {
        "item_id": "i1",
        "Genres": ["Own"],
        "synopsis": "A keeper1 minds a lighthouse1.",
        "stars": ["Ann Star1"],
    }
    assert list(item(project, "i2").values()) == ["i2", ["Western"], None, ["Name2"]]
    assert list(item(project, "i3").values()) == ["i3", None, None, None]


def test_wikipedia_gives_the_plot_section_and_wikidata_is_asked_in_batches(plots, server):
    more = json.dumps({"continue": {"excontinue": 1}, "query": {"pages": [{}]}})
    server.routes["/w/api.php"] = [more, formats.wikipedia]
    film = item(plots, 1)
    assert (film["synopsis"], film["keywords"]) == ("Storm1 comes. It goes.", ["tide1"])
    assert (len(server.asked("/sparql")), len(server.asked("/w/"))) == (1, 41)
    assert (
        server.requests[2].query.items() >= {"excontinue": "1", "titles": f"Tale & {tt(1)}"}.items()
    )


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        ("/w/api.php", '{"error": {"code": "maxlag"}}', "maxlag"),
        ("/w/api.php", Reply(status=404), "no API"),
        ("/sparql", '{"results": {"bindings": [', "not JSON"),
        ("/sparql", Reply(status=429), "429"),
    ],
)
def test_an_api_that_fails_is_not_taken_to_lack_the_film(plots, server, path, reply, message):
    server.routes[path] = reply
    assert message in problem(plots)
    serve_wikimedia(server)
    assert statuses(plots) == {"found": 40}


def test_a_file_can_stand_in_for_wikipedia(films):
    write(films.folder, {"plots.csv": "imdb_id,synopsis,keywords\ntt0000002,It rains.,rain\n"})
    film = item(films.configure(content=[{"source": "wikipedia", "path": "plots.csv"}]), 2)
    assert (film["synopsis"], film["keywords"]) == ("It rains.", ["rain"])


def entry(**keys):
    return {"content": [{"source": "imdb-pages", "path": "pages"} | keys]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (entry(source="imdb-page"), 'did you mean "imdb-pages"?'),
        (entry(attributes=["star"]), 'did you mean "stars"?'),
        (entry(base_url="example.org"), "not an http or https address"),
        (entry(base_url="https://me:secret@127.0.0.1"), "a password in an address"),
        (entry(base_url="http://www.CiteULike.org."), "has changed hands"),
        (entry() | {"items": None}, "needs MovieLens, or an [items] file with a column imdb_id"),
        ({"content": {"source": "wikipedia"}}, "double brackets"),
        ({"content": [{}]}, 'choose from "imdb-pages"'),
        ({"network": {"contact": "me\r\nX-Other: 1"}}, "one short line"),
    ],
)
def test_a_mistake_is_named(project, change, message):
    assert message in project.configure(**change).cli("run").stderr
