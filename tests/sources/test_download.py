"""Large files over a connection that breaks."""

import gzip
import random

import pytest

from pipelines.sources.web.download import download
from recsys.errors import Problem
from tests.sources.server import Reply

PLAIN = random.Random(0).randbytes(10_000)
PACKED = gzip.compress(PLAIN)


def ranged(content, breaks_after=None, headers=None):
    """Serve a file in ranges, as a CDN does, and hang up after some bytes of each reply."""
    headers = {"ETag": f'"{len(content)}"'} if headers is None else headers

    def route(request):
        asked, version = request.headers["Range"], request.headers["If-Range"]
        start, status, about = 0, 200, {}
        if asked and (version is None or version in headers.values()):
            start, status = int(asked.removeprefix("bytes=").removesuffix("-")), 206
            about = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
        about["Content-Length"] = len(content) - start
        return Reply(content[start:][:breaks_after], status, headers | about)

    return route


def fetched(fetcher, server, name="data"):
    folder = download(fetcher, server.url, {name: None}, "Use your own")
    assert {file.name for file in folder.iterdir()} - {".lock"} == {name}
    return (folder / name).read_bytes()


def ranges(server):
    return [request.headers["Range"] for request in server.requests]


@pytest.mark.parametrize("headers", [None, {"Last-Modified": "Mon, 04 Apr 2016 20:24:52 GMT"}, {}])
def test_a_download_goes_on_from_each_break_however_many(fetcher, server, headers):
    server.routes["/data"] = ranged(PLAIN, 1001, headers)
    assert fetched(fetcher(retries=1), server) == PLAIN
    assert ranges(server) == [None, *(f"bytes={n}000-" for n in range(1, 10))]


@pytest.mark.parametrize("later", [PLAIN, PLAIN[::-1] + b"more"], ids=["same", "replaced"])
def test_a_later_run_goes_on_unless_the_file_was_replaced(fetcher, server, later):
    server.routes["/data"] = [ranged(PLAIN, 4001), ranged(later)]
    with pytest.raises(Problem, match="goes on from where it stopped"):
        fetched(fetcher(), server)
    assert fetched(fetcher(), server) == later
    assert ranges(server) == [None, "bytes=4000-"]


@pytest.mark.parametrize(
    "answer",
    [PLAIN, Reply(PLAIN[7:], 206, {"Content-Range": "bytes 7-9999/10000"})],
    ids=["no ranges", "wrong range"],
)
def test_a_server_that_does_not_send_the_range_is_read_from_the_start(fetcher, server, answer):
    server.routes["/data"] = [ranged(PLAIN, 4001), answer, PLAIN]
    assert fetched(fetcher(retries=3), server) == PLAIN


def test_a_download_that_gets_no_further_is_given_up(fetcher, server):
    server.routes["/data"] = Reply(PLAIN[:100], headers={"Content-Length": len(PLAIN)})
    with pytest.raises(Problem, match="cut short"):
        fetched(fetcher(retries=1), server)
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("name", "sent", "kept"),
    [
        ("data.gz", PACKED, PACKED),
        ("data.gz", gzip.compress(PACKED), PACKED),
        ("data", PACKED, PLAIN),
    ],
    ids=["only labelled", "packed twice", "packed for the journey"],
)
def test_a_file_sent_with_gzip_encoding_is_kept_as_it_was_published(
    fetcher, server, name, sent, kept
):
    headers = {"Content-Encoding": "gzip", "ETag": '"1"'}
    server.routes[f"/{name}"] = [ranged(sent, 4000, headers), ranged(sent, None, headers)]
    assert fetched(fetcher(retries=1), server, name) == kept
