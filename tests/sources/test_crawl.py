import threading

import pytest

from tests.sources.formats import ITEMS, serve_titles, title_page, tt, write
from tests.sources.helpers import change_content, item, problem, statuses
from tests.sources.server import Reply, closed_port

CHALLENGE = Reply(status=202, headers={"x-amzn-waf-action": "challenge"})


def page(n):
    return f"/title/{tt(n)}/"


def test_a_challenge_stops_the_crawl_and_is_not_stored(crawl, server):
    server.routes[page(3)] = [CHALLENGE, title_page(3)]
    said = problem(crawl)
    assert all(words in said for words in ["38 blocked", "challenge", "imdb-datasets", "wikipedia"])
    assert server.asked("/title") == [page(1), page(2), page(3)]
    assert item(crawl, 3)["synopsis"] == "A keeper3 minds a lighthouse3."
    assert server.asked("/title")[3:] == [page(n) for n in ITEMS[2:]]


def test_no_page_is_asked_for_against_robots_txt(crawl, server):
    server.routes["/robots.txt"] = "User-agent: *\nDisallow: /\n"
    assert "robots.txt forbids it" in problem(crawl)
    assert server.asked() == ["/robots.txt"]


def test_missing_pages_stop_a_study_unless_it_allows_them_and_then_it_warns(crawl, server):
    server.routes |= {
        "/robots.txt": f"User-agent: *\nDisallow: {page(1)}\n",
        page(2): Reply(status=500),
        page(3): Reply(status=404),
    }
    assert "set allow_missing = 2" in problem(crawl)
    change_content(crawl, allow_missing=2).run()
    assert (server.asked().count(page(2)), server.asked().count(page(3))) == (2, 1)
    assert statuses(crawl) == {"found": 37, "absent": 1, "blocked": 1, "failed": 1}
    ((warning,),) = crawl.rows("select warning from warnings where name = 'content_complete'")
    assert "37 of the 40 items (1 absent, 1 blocked, 1 failed)" in warning
    assert crawl.rows("select filled from fill_rates where attribute = 'review'") == [(37,)]
    where = "select origin, fetched_at is not null from content_status where item_id = '4'"
    assert crawl.rows(where) == [(server.url + page(4), True)]


def test_a_page_that_was_allowed_to_be_missing_is_asked_for_again(crawl, server):
    server.routes[page(2)] = [Reply(status=503), Reply(status=503), title_page(2)]
    change_content(crawl, allow_missing=1).run()
    assert crawl.run() == set()
    assert "items" in crawl.run()
    assert crawl.rows("select count(*) from content_status where status = 'found'") == [(40,)]
    assert crawl.rows("select publication from about") == [(2,)]


def test_a_site_that_keeps_failing_is_left_alone(crawl, server):
    server.routes = {page(n): Reply(status=500) for n in ITEMS}
    assert "40 failed" in problem(crawl)
    assert len(server.asked("/title")) == 5


def test_a_site_with_none_of_the_pages_stops_the_study(crawl, server):
    server.routes.clear()
    assert "has none of the 40 items" in problem(crawl)


@pytest.mark.parametrize("source", ["imdb-pages", "imdb-datasets", "wikipedia"])
def test_with_no_network_the_local_route_is_named(films, source):
    urls = {"base_url": closed_port()}
    urls |= {"wikidata_url": closed_port()} if source == "wikipedia" else {}
    said = problem(films.configure(content=[{"source": source, **urls}], network={"retries": 10}))
    assert "cannot reach" in said
    assert "set path" in said


def test_a_renamed_field_fails_the_check_and_the_pages_need_no_refetch(crawl, server):
    serve_titles(server, keywords=None, topics="fog,gull")
    assert "of 40 records, 0 have keywords" in problem(crawl)
    server.requests.clear()
    assert item(change_content(crawl, attributes=["review"]), 1)["review"] == "Damp1 but stirring1."
    assert server.requests == []


@pytest.mark.slow
def test_a_killed_crawl_asks_again_only_for_the_page_that_never_came(crawl, server):
    halfway = threading.Event()
    server.routes[page(20)] = [
        lambda request: halfway.set() or server.stall(request),
        title_page(20),
    ]
    with crawl.process() as running:
        reached = halfway.wait(100)
        running.kill()
    assert reached
    assert statuses(crawl) == {"found": 40}
    assert server.asked("/title") == sorted(map(page, [*ITEMS, 20]))


def test_a_refresh_fetches_only_new_items(crawl, server):
    crawl.built("items")
    server.requests.clear()
    for name, row in [("movies.csv", "41,New (2000),Drama\n"), ("links.csv", "41,12345678,\n")]:
        with (crawl.folder / "ml" / name).open("a") as file:
            file.write(row)
    crawl.built("items")
    assert server.asked("/title") == ["/title/tt12345678/"]


def test_a_damaged_stored_page_is_named(crawl):
    crawl.built("items")
    next(crawl.home.rglob(f"{tt(1)}.page.gz")).write_bytes(b"?")
    assert "page.gz is damaged" in problem(change_content(crawl, attributes=["review"]))


@pytest.fixture
def saved(films):
    write(films.folder / "pages", {f"{tt(n)}.html": title_page(n) for n in ITEMS})
    return films.configure(content=[{"source": "imdb-pages", "path": "pages"}])


def test_an_edited_page_rebuilds_the_content_lists_alone(saved):
    saved.run()
    write(saved.folder / "pages", {f"{tt(1)}.html": title_page(1, description="Other words.")})
    rebuilt = saved.run()
    assert "lists_sup" in rebuilt
    assert "lists_cf" not in rebuilt


def test_a_renamed_page_is_read_again(saved):
    assert statuses(saved) == {"found": 40}
    (saved.folder / "pages" / f"{tt(40)}.html").rename(saved.folder / "pages" / f"{tt(41)}.html")
    assert statuses(saved) == {"found": 39, "absent": 1}


def test_a_saved_page_of_another_kind_is_named(saved):
    write(saved.folder / "pages", {f"{tt(7)}.html": "<h1>Are you human?</h1>"})
    assert f"replace {saved.folder / 'pages' / tt(7)}.html" in problem(saved)


def test_a_folder_with_no_pages_shows_how_to_name_them(saved):
    assert "named like tt0000001.html" in problem(change_content(saved, path="ml"))
