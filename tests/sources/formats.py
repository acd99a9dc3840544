"""Made-up films and articles, written in each source's real format."""

import gzip
import hashlib
import io
import json
import re
import zipfile

from tests.helpers import random_pairs
from tests.sources.server import Reply

ITEMS = range(1, 41)
PAIRS = [(int(u[1:]) + 1, int(i[1:]) + 1) for u, i in random_pairs(users=40, items=40, density=0.6)]
GENRES = ("Drama", "Comedy", "Western")
CAPTURED = {"Memento-Datetime": "Mon, 04 Apr 2016 20:24:52 GMT"}


def tt(number):
    return f"tt{number:07}"


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def zipped(files, folder="release/"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(folder + name), text)
    return content.getvalue()


def _as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(_as_bytes(content))
    return folder


def _films():
    return [(n, f"Harbour{n % 7} Tale{n} (1990)", GENRES[n % 3]) for n in ITEMS]


def _ratings():
    return [(user, item, 5, 10**9 + user * item) for user, item in PAIRS]


def movielens_dat():
    return {"ratings.dat": lines(_ratings(), "::"), "movies.dat": lines(_films(), "::")}


def movielens_csv():
    return {
        "ratings.csv": "userId,movieId,rating,timestamp\r\n" + lines(_ratings(), ","),
        "movies.csv": "movieId,title,genres\r\n" + lines(_films(), ","),
        "links.csv": "movieId,imdbId,tmdbId\r\n" + lines([(n, f"{n:07}", "") for n in ITEMS], ","),
    }


def title_page(n, **changes):
    film = {
        "@type": "Movie",
        "name": f"Tale{n}",
        "description": f"A keeper{n % 5} minds a lighthouse{n % 4}.",
        "keywords": f"fog{n % 3},gull{n % 5}",
        "genre": GENRES[n % 3],
        "actor": [{"@type": "Person", "name": f"Ann Star{n % 6}"}],
        "director": {"@type": "Person", "name": f"Bo Chair{n % 4}"},
        "creator": [{"@type": "Organization"}, {"@type": "Person", "name": f"Cy Pen{n % 5}"}],
        "review": {"reviewBody": f"Damp{n % 2} but stirring{n % 3}."},
        "datePublished": f"199{n % 10}-01-02",
    }
    data = json.dumps({key: value for key, value in (film | changes).items() if value})
    return f'<html><head><script type="application/ld+json">{data}</script></head></html>'


def article_page(n):
    meta = {
        "dc:title": f"On moss{n % 7}",
        "dc:creator": f"A. Fern{n % 5}",
        "dc:source": f"Bog letters, Vol. {n % 12}",
        "prism:publicationName": f"Bog{n % 3} letters",
        "prism:publisher": f"Peat{n % 2} Press",
        "prism:publicationYear": 2000 + n % 9,
    }
    head = "".join(f'<meta property="{name}" content="{text}"/>' for name, text in meta.items())
    return (
        f"<html><head>{head}</head><body><div id='abstract-body'><blockquote><!-- advert -->"
        f"<p>Spores{n % 4} drift.</p></blockquote></div>"
        "<ul id='articleTagList'><li><a class='tag'>frompage</a></li></ul></body></html>"
    )


def imdb_dumps():
    tables = {
        "title.basics": [
            ("tconst", "titleType", "primaryTitle", "startYear", "genres"),
            *((tt(n), "movie", f"Tale{n}", 1990 + n % 10, GENRES[n % 3]) for n in ITEMS),
        ],
        "title.crew": [
            ("tconst", "directors", "writers"),
            *((tt(n), f"nm{n % 4}", f"nm{n % 5},nm99") for n in ITEMS),
        ],
        "title.principals": [
            ("tconst", "ordering", "nconst", "category", "job", "characters"),
            *((tt(n), 1, f"nm{n % 6}", "actress", r"\N", '["Keeper"]') for n in ITEMS),
        ],
        "name.basics": [("nconst", "primaryName"), *((f"nm{n}", f"Name{n}") for n in range(6))],
    }
    return {
        f"{name}.tsv.gz": gzip.compress(lines(rows, "\t").encode()) for name, rows in tables.items()
    }


def _counted(rows):
    return lines([len(row), *row] for row in rows)


def _libraries():
    return _counted([item - 1 for own, item in PAIRS if own == user] for user in range(1, 41))


def citeulike_a():
    header = '"doc.id","title","citeulike.id","raw.title","raw.abstract"\n'
    rows = lines([(n, "x", 100 + n, f"Moss{n % 7}", f'"Spores{n % 4}, café"') for n in ITEMS], ",")
    return {
        "users.dat": _libraries(),
        "raw-data.csv": (header + rows).encode("latin-1"),
        "item-tag.dat": _counted([n % 3] for n in ITEMS),
        "tags.dat": "bog\nfen\nmire\n",
    }


def citeulike_t():
    return {
        "users.dat": _libraries(),
        "mult.dat": _counted([f"{n % 2}:2", "2:1"] for n in ITEMS),
        "vocabulary.dat": "moss\nfern\nspore\n",
        "tag-item.dat": _counted([range(0, 40, 2), range(0, 40, 3)]),
        "tags.dat": "bog\nfen\n",
    }


def who_posted_what():
    """Each post has a tag that names its user, so that a leak can be traced."""
    when = "2013-05-20 14:30:00.123+01"
    posts = ((item, f"u{user}", when) for user, item in PAIRS)
    return lines(((*post, tag) for post in posts for tag in (f"by{post[1]}", "moss")), "|")


def serve_files(server, files):
    """Return the files' checksums."""
    files = {name: _as_bytes(content) for name, content in files.items()}
    server.routes |= {f"/{name}": content for name, content in files.items()}
    return {name: hashlib.md5(content).hexdigest() for name, content in files.items()}


def serve_titles(server, **changes):
    server.routes |= {f"/title/{tt(n)}/": title_page(n, **changes) for n in ITEMS}


def capture(n, stamp="20160404202452"):
    return f"/web/{stamp}id_/http://www.citeulike.org/article/{n}"


def serve_archive(server, ids=ITEMS):
    for n in ids:
        nearest = Reply(status=302, headers={"Location": server.url + capture(n)})
        server.routes[capture(n, "20160101000000")] = nearest
        server.routes[capture(n)] = Reply(article_page(n), headers=CAPTURED)


def films_in(request):
    return re.findall(r'"(tt\d+)"', request.query["query"])


def wikidata(request):
    rows = [
        {"imdb": {"value": film}, name: {"value": value}}
        for film in films_in(request)
        for name, value in [("article", f"Tale & {film}"), ("subject", f"tide{film[-1]}")]
    ]
    return json.dumps({"results": {"bindings": rows}})


def rationed(answer):
    """Allow one query a minute, as Wikidata does at its strictest. An early one costs 1,000 s."""
    open_from = 0

    def route(request):
        nonlocal open_from
        is_early = request.time < open_from
        open_from = request.time + (1000 if is_early else 60)
        return Reply(status=429, headers={"Retry-After": 1000}) if is_early else answer(request)

    return route


def wikipedia(request):
    storm = f"Storm{request.query['titles'][-1]}"
    text = f"A film.\n\n== Plot ==\n{storm} comes.\n\n=== Later ===\nIt goes.\n\n== Cast ==\nAnn"
    return json.dumps({"query": {"pages": [{"extract": text}]}})


def serve_wikimedia(server):
    """Its robots.txt forbids crawling the APIs, as the real ones do."""
    robots = "User-agent: *\nDisallow: /sparql\nDisallow: /w/\n"
    server.routes |= {"/robots.txt": robots, "/sparql": wikidata, "/w/api.php": wikipedia}
