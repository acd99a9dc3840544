import bz2
import lzma
from datetime import datetime

import pytest

from tests.sources import formats
from tests.sources.formats import PAIRS, capture, citeulike_a, citeulike_t, serve_archive, write
from tests.sources.helpers import change_content, item, pauses, problem, statuses
from tests.sources.server import Reply, Server


def public(study, source, files):
    write(study.folder / "data", files)
    return study.configure(interactions={"source": source, "path": "data"})


def test_a_line_starts_with_a_count_and_raw_data_counts_from_one(study):
    public(study, "citeulike-a", citeulike_a() | {"users.dat": "2 7 9\r\n0\r\n1 0"})
    assert study.built("interactions") == [("0", "7"), ("0", "9"), ("2", "0")]
    assert list(item(study, 0).values()) == ["0", "Moss1", "Spores1, caf\ufffd", ["fen"]]


def test_citeulike_t_has_bags_of_words_and_lists_articles_by_tag(study):
    public(study, "citeulike-t", citeulike_t())
    assert list(item(study, 0).values()) == ["0", "fern fern spore", ["bog", "fen"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"users.dat": "1 3\n7 9\n"}, "users.dat, line 2: expected a count"),
        ({"item-tag.dat": "1 -1\n"}, "item-tag.dat, line 1"),
        ({"raw-data.csv": "id,name\n1,x\n"}, "expected a number under doc.id"),
    ],
)
def test_a_bad_file_is_named(study, change, message):
    assert message in problem(public(study, "citeulike-a", citeulike_a() | change))


def test_citeulike_a_finds_its_pages_by_their_own_ids(study, server):
    serve_archive(server, range(101, 141))
    public(study, "citeulike-a", citeulike_a())
    study.configure(content=[{"source": "citeulike-pages", "base_url": server.url}])
    assert item(study, 2)["authors"] == [f"A. Fern{103 % 5}"]


@pytest.fixture
def dump(study):
    write(study.folder, {"posts.bz2": bz2.compress(formats.who_posted_what().encode())})
    return study.configure(interactions={"source": "citeulike-dump", "path": "posts.bz2"})


def test_a_post_is_one_row_with_its_tags_and_its_time_in_utc(dump):
    rows = ["7|ann|2013-05-20 14:30:00.5+01|a|b", '7|ann|2013-05-20 14:30:00.5+01|"c', ""]
    rows += ["8|ann|2013-06-01 00:00:00|no-tag", "9|ann|2012-06-01 00:00:00|old"]
    write(dump.folder, {"posts.txt": "\n".join(rows)})
    dump.configure(interactions={"path": "posts.txt", "year": 2013})
    query = "select item_id, time, tags from raw_interactions order by all"
    assert dump.built("raw_interactions", query) == [
        ("7", datetime(2013, 5, 20, 13, 30, 0, 500_000), ["a|b", '"c']),
        ("8", datetime(2013, 6, 1), None),
    ]


def test_the_sample_follows_the_seed_and_not_the_order_of_rows(dump):
    def sample(**keys):
        dump.configure(interactions={"users": 10, "min_items": 24} | keys)
        return dict(
            dump.built("interactions", "select user_id, count(*) from interactions group by all")
        )

    first = sample()
    assert len(first) == 10
    assert min(first.values()) >= 24
    write(dump.folder, {"other": "\n".join(reversed(formats.who_posted_what().splitlines()))})
    assert sample(path="other") == first
    assert sample(seed=1) != first


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("posts", "7,ann,2013-05-20,moss\n", "line 1: expected article|user|time|tag"),
        ("posts", "7|ann|2013-45-20|moss\n", "2013-45-20"),
        ("posts", "7|ann|2012-05-20|moss\n", "no posts from 2013"),
        ("posts.bz2", bz2.compress(b"7|ann|2013-05-20|moss\n")[:-5], "cut short"),
        ("posts.xz", lzma.compress(b"7|ann|2013-05-20|moss\n")[:-5], "cut short"),
    ],
    ids=["commas", "bad time", "other year", "short", "short xz"],
)
def test_a_bad_dump_is_named(dump, name, content, message):
    write(dump.folder, {name: content})
    assert message in problem(dump.configure(interactions={"path": name, "year": 2013}))


@pytest.fixture
def archived(dump, server):
    serve_archive(server, range(1, 45))
    return dump.configure(content=[{"source": "citeulike-pages", "base_url": server.url}])


@pytest.mark.parametrize("seed", [0, 1])
def test_the_tags_are_exactly_those_of_posts_that_no_fold_hides(archived, seed):
    with (archived.folder / "posts.bz2").open("ab") as file:  # an item whose only post is hidden
        file.write(
            bz2.compress(
                formats.lines(
                    [(n, "solo", "2013-01-01", "bysolo") for n in range(41, 45)], "|"
                ).encode()
            )
        )
    archived.built("items")
    archived.configure(protocol={"seed": seed})
    hidden = set(archived.built("hidden", "select user_id, item_id from hidden"))
    posts = {(f"u{user}", str(item)) for user, item in PAIRS} | {
        ("solo", str(n)) for n in range(41, 45)
    }
    tags = archived.built("items", "select unnest(tags), item_id from items")
    assert len(hidden) == 41 * 2
    assert {(tag.removeprefix("by"), item) for tag, item in tags if tag != "moss"} == posts - hidden


@pytest.mark.parametrize(
    "protocol",
    [
        {"split": "cold-items", "hidden": None},
        {"split": "time", "hidden": None, "folds": None, "dates": ["2013-05-20"], "window_days": 3},
    ],
    ids=["cold-items", "time"],
)
def test_under_other_splits_the_tags_are_those_of_posts_that_every_fold_trains_on(dump, protocol):
    posts = [(item, user, f"2013-05-{1 + (user + item) % 28:02}", user) for user, item in PAIRS]
    write(dump.folder, {"dated": formats.lines(posts, "|")})
    dump.configure(interactions={"path": "dated"}, protocol=protocol)
    tagged = set(dump.built("items", "select unnest(tags), item_id from items"))
    hidden = set(dump.built("hidden", "select user_id, item_id from hidden"))
    last = "2013-05-19" if protocol["split"] == "time" else "2014"
    assert hidden
    assert (
        tagged == {(str(user), str(item)) for item, user, day, _ in posts if day <= last} - hidden
    )


@pytest.mark.parametrize(
    "change",
    [
        {"sup": {"algorithm": "sup", "tune": True}},
        {"mix": {"algorithm": "hybrid", "of": ["cf", "sup"]}},
    ],
    ids=["tuning", "hybrid"],
)
def test_a_validation_fold_hides_its_posts_tags_too(dump, change):
    dump.configure(recommenders=change)
    ids = "select 'by' || user_id, item_id from {} join users using (user_code) "
    ids += "join catalogue using (item_code)"
    known = set(dump.built("validation.known_events", ids.format("validation.known_events")))
    tagged = set(dump.built("items", "select unnest(tags), item_id from items"))
    assert len(known) < len(PAIRS) - 40 * 2
    assert {pair for pair in tagged if pair[0] != "moss"} == known


def test_an_article_page_gives_its_attributes(archived):
    assert {name: value for name, value in item(archived, 8).items() if name != "tags"} == {
        "item_id": "8",
        "title": "On moss1",
        "abstract": "Spores0 drift.",
        "authors": ["A. Fern3"],
        "publication": "Bog2 letters",
        "publisher": "Peat0 Press",
        "source": "Bog letters, Vol. 8",
        "year": "2008",
    }


def test_only_captures_from_before_the_closure_count(archived, server):
    late = {"Memento-Datetime": "Fri, 29 Mar 2019 00:00:00 GMT"}
    server.routes[capture(1)] = Reply(formats.article_page(1), headers=late)
    server.routes[capture(2)] = Reply(formats.article_page(2))
    assert "no Memento-Datetime" in problem(archived)
    assert statuses(change_content(archived, allow_missing=1)) == {
        "found": 38,
        "absent": 1,
        "failed": 1,
    }


def test_one_connection_serves_every_redirect_and_error_of_the_archive(dump):
    with Server(keep_alive=True) as archive:
        serve_archive(archive)
        archive.routes[capture(1, "20160101000000")].body = "<p>Found elsewhere.</p>"
        archive.routes[capture(2)] = Reply("<p>Never archived.</p>", 404)
        dump.configure(content=[{"source": "citeulike-pages", "base_url": archive.url}])
        assert statuses(dump) == {"found": 39, "absent": 1}
    assert (len(archive.requests), archive.connections) == (81, 1)


@pytest.mark.parametrize("status", [403, 429, 503])
def test_an_error_that_the_archive_replays_is_an_absent_article(archived, server, status):
    server.routes[capture(3)] = Reply("Go away", status, formats.CAPTURED | {"Retry-After": 9999})
    assert statuses(archived) == {"found": 39, "absent": 1}
    assert max(pauses(server.requests)) == 0


def test_the_archives_own_429_is_sat_out_for_a_minute(archived, server):
    server.routes[capture(3)] = [Reply(status=429), server.routes[capture(3)]]
    assert statuses(archived.configure(network={"retries": 3})) == {"found": 40}
    assert max(pauses(server.requests)) == 60
