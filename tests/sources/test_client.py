import gzip
import ssl
import time
from datetime import UTC, datetime
from email.utils import formatdate
from itertools import repeat

import pytest
import trustme

from pipelines.sources.web import errors
from pipelines.sources.web.client import PAGE_LIMIT
from pipelines.sources.web.download import download
from pipelines.sources.web.network import Network
from recsys.errors import Problem
from tests.sources.helpers import pauses
from tests.sources.server import Reply, Server, closed_port


def get(fetcher, url, crawl=False):
    return fetcher.client.get(url, lambda _, body: body, crawl=crawl)


def redirect(location):
    return Reply(status=302, headers={"Location": location})


def trickle():
    while True:
        time.sleep(0.02)
        yield b"."


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (Reply(status=404), errors.Absent, "404"),
        (Reply(status=403), errors.Blocked, "refused"),
        (
            Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
            errors.Blocked,
            "challenge",
        ),
        (Reply(status=400), errors.FetchError, "400"),
        (redirect("/page"), errors.FetchError, "more than 5 redirects"),
        (redirect("ftp://127.0.0.1/page"), errors.FetchError, "not an http"),
        (Reply(headers={"Content-Length": PAGE_LIMIT + 1}), errors.FetchError, "limit of 20 MB"),
        (Reply(repeat(bytes(2**20))), errors.FetchError, "limit of 20 MB"),
        (
            Reply(gzip.compress(bytes(PAGE_LIMIT + 1)), headers={"Content-Encoding": "gzip"}),
            errors.FetchError,
            "limit of 20 MB",
        ),
    ],
)
def test_a_lasting_failure_is_named_and_not_tried_again(fetcher, server, reply, error, message):
    server.routes["/page"] = reply
    with pytest.raises(error, match=message):
        get(fetcher(retries=3), server.url + "/page")
    assert len(server.requests) == (6 if "redirects" in message else 1)


def test_a_reply_that_stalls_trickles_or_breaks_off_is_given_up(fetcher, server):
    short = Reply(b"half", headers={"Content-Length": 8})
    for reply, message in [
        (server.stall, "stalled"),
        (Reply(trickle()), "stalled"),
        (short, "cut"),
    ]:
        server.routes["/page"] = reply
        with pytest.raises(errors.Transient, match=message):
            get(fetcher(timeout=0.2), server.url + "/page")


def test_the_endless_body_of_a_redirect_is_given_up(fetcher, server):
    server.routes = {"/old": Reply(repeat(bytes(2**16)), 301, {"Location": "/new"}), "/new": "here"}
    assert get(fetcher(), server.url + "/old") == b"here"


def test_a_server_error_is_tried_again_after_a_pause(fetcher, server):
    server.routes["/page"] = [Reply(status=503), "fine"]
    assert get(fetcher(retries=1), server.url + "/page") == b"fine"
    assert server.requests[1].time - server.requests[0].time >= 1


def test_a_retry_is_never_early(fetcher, server):
    server.routes["/page"] = [Reply(status=429, headers={"Retry-After": 2}), "fine"]
    assert get(fetcher(retries=1), server.url + "/page") == b"fine"
    assert server.requests[1].time - server.requests[0].time >= 2


def test_a_429_with_no_retry_after_costs_a_minute_in_this_run_or_the_next(fetcher, server):
    server.routes["/page"] = [*[Reply(status=429)] * 3, "fine"]
    with pytest.raises(errors.Throttled):
        get(fetcher(), server.url + "/page")
    assert get(fetcher(retries=3), server.url + "/page") == b"fine"
    assert pauses(server.requests) == [60, 60, 60]


def test_a_site_that_always_throttles_is_given_up(fetcher, server):
    server.routes["/page"] = Reply(status=429, headers={"Retry-After": 1})
    with pytest.raises(errors.Throttled):
        get(fetcher(retries=3), server.url + "/page")
    assert pauses(server.requests) == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300]


def test_a_refusal_gives_the_sites_reason_and_asks_for_a_contact(fetcher, server):
    page = "<html><style>p {}</style><p>Please set a <b>user-agent</b>, not %s</p></html>"
    server.routes["/page"] = lambda request: Reply(page % request.headers["User-Agent"], 403)
    with pytest.raises(errors.Blocked, match=r'saying "Please set a user-agent.*RECSYS_CONTACT'):
        get(fetcher(), server.url + "/page")
    with pytest.raises(errors.Blocked, match=r'Please set .*\(\[your contact\]\)"$'):
        get(fetcher(contact="me@example.org"), server.url + "/page")


@pytest.mark.parametrize("when", ["86400", formatdate(time.time() + 86400, usegmt=True)], ids="sd")
def test_a_long_retry_after_stops_later_runs_too(fetcher, server, when):
    server.routes["/page"] = Reply(status=429, headers={"Retry-After": when})
    with pytest.raises(errors.Throttled):
        get(fetcher(), server.url + "/page")
    with pytest.raises(errors.Blocked, match="asked not to be called before"):
        get(fetcher(), server.url + "/other")
    assert server.asked() == ["/page"]


@pytest.mark.parametrize(("delay", "robots"), [(0.1, ""), (0, "User-agent: *\nCrawl-delay: 0.1")])
def test_requests_keep_the_pace(fetcher, server, delay, robots):
    server.routes = {"/robots.txt": robots, "/page": "fine"}
    paced = fetcher(delay=delay)
    for _ in range(4):
        get(paced, server.url + "/page", crawl=True)
    assert pauses(server.requests) == [0.1] * 4


def test_no_setting_hurries_a_public_service():
    article = "https://en.wikipedia.org/w/api.php"
    assert Network(delay=0).pace(article) == 6
    assert Network(delay=0, contact="me@example.org").pace(article) == 0.3
    assert Network(delay=0, contact="me@example.org").pace("https://query.wikidata.org") > 60
    assert Network(delay=0).pace("https://notwikipedia.org") == 0


def test_the_user_agent_names_us_and_the_operator(fetcher, server, monkeypatch):
    monkeypatch.setenv("RECSYS_CONTACT", "me@example.org")
    server.routes["/page"] = "fine"
    get(fetcher(), server.url + "/page")
    agent = server.requests[0].headers["User-Agent"]
    assert agent.startswith("recsys-compare/")
    assert agent.endswith(" (me@example.org)")


def test_robots_rules_apply_by_longest_match_and_after_a_redirect(fetcher, server):
    robots = "User-agent: *\nDisallow: /title\nAllow: /title/*/open$\n"
    server.routes = {"/robots.txt": robots, "/title/1/open": "fine", "/via": redirect("/title/2")}
    polite = fetcher()
    assert get(polite, server.url + "/title/1/open", crawl=True) == b"fine"
    with pytest.raises(errors.Disallowed):
        get(polite, server.url + "/via", crawl=True)
    assert server.asked() == ["/robots.txt", "/title/1/open", "/via"]


@pytest.mark.parametrize("status", [202, 401, 403, 429, 500])
def test_unreadable_robots_rules_allow_nothing(fetcher, server, status):
    server.routes = {"/robots.txt": Reply(status=status), "/page": "fine"}
    with pytest.raises(errors.Blocked, match="no permission"):
        get(fetcher(), server.url + "/page", crawl=True)
    assert server.asked() == ["/robots.txt"]


def test_a_host_that_never_answered_is_not_waited_for(fetcher):
    with pytest.raises(errors.Unreachable, match="cannot reach"):
        get(fetcher(retries=10), closed_port())


@pytest.fixture
def secure_server(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))

    def start(drops=0, **validity):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1", **validity).configure_cert(tls)
        return Server(tls, drops=drops)

    return start


def test_an_expired_certificate_is_refused(fetcher, secure_server):
    with secure_server(not_after=datetime(2020, 1, 1, tzinfo=UTC)) as server:
        server.routes["/data"] = "fine"
        with pytest.raises(Problem, match=r"certificate has expired.*Use your own"):
            download(fetcher(retries=3), server.url, {"data": None}, "Use your own")
    assert server.connections == 1


def test_a_dropped_handshake_is_tried_again_even_at_first_contact(fetcher, secure_server):
    with secure_server(drops=2) as server:
        server.routes["/page"] = "fine"
        assert get(fetcher(retries=2), server.url + "/page") == b"fine"


def test_a_redirect_cannot_drop_https(fetcher, secure_server, server):
    with secure_server() as secure:
        secure.routes["/page"] = redirect(server.url + "/page")
        with pytest.raises(errors.FetchError, match="not secure"):
            get(fetcher(), secure.url + "/page")
    assert server.requests == []
