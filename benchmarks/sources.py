"""CPU time and peak memory of the sources' readers.

python benchmarks/sources.py pages FILE.html...    saved IMDb title pages
python benchmarks/sources.py dumps FOLDER          dumps of the real size, generated there once
"""

import bz2
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from pipelines.sources.imdb.title_page import parse_title_page
from pipelines.warehouse.database import Database, literal

TITLE, PERSON = "printf('tt%07d', {})", "printf('nm%07d', ({} * 7919) % 15000000)"
IMDB = {
    "title.basics": (
        12_000_000,
        f"{TITLE.format('n')} tconst, 'movie' titleType, md5(n::text)[:20] primaryTitle, "
        "primaryTitle originalTitle, 0 isAdult, 1900 + n % 125 startYear, null endYear, "
        "90 runtimeMinutes, 'Drama,War' genres",
    ),
    "title.crew": (
        12_000_000,
        f"{TITLE.format('n')} tconst, {PERSON.format('n')} directors, "
        f"{PERSON.format('(n + 1)')} || ',' || {PERSON.format('(n + 2)')} writers",
    ),
    "title.principals": (
        96_000_000,
        f"{TITLE.format('n // 8')} tconst, n % 8 + 1 ordering, {PERSON.format('n')} nconst, "
        "'actor' category, null job, '[\"Keeper ' || n % 999 || '\"]' characters",
    ),
    "name.basics": (
        15_000_000,
        "printf('nm%07d', n) nconst, md5(n::text)[:14] primaryName, null birthYear, null "
        f"deathYear, 'actor,writer' primaryProfession, {TITLE.format('n')} knownForTitles",
    ),
}
POSTS = (  # three tags a post, over fifteen years
    24_000_000,
    "(n // 3 * 7919) % 5000000, md5((n // 3 % 150000)::text), "
    "timestamptz '2004-11-04' + to_seconds(n // 3 * 56.5), 'tag' || (n * 31) % 900000",
)
FILMS = 90_000  # more than the largest MovieLens has
STUDIES = {
    "imdb-datasets": """interactions = { path = "pairs.csv" }
items = { path = "films.csv", attributes = ["title"] }
content = [{ source = "imdb-datasets", path = "." }]""",
    "citeulike-dump": """[interactions]
source = "citeulike-dump"
path = "posts.bz2"
year = 2013
users = 3000
[protocol]
hidden = 1
min_train = 1""",
}
BUILD = """import sys; from pathlib import Path
from pipelines.run import start_run
from pipelines.study.locate import locate
from pipelines.watcher import Watcher
with start_run(locate(sys.argv[1]), Path(sys.argv[2]), Watcher()) as run:
    run.build.ensure_sound("fill_rates")
    print(run.build.db.rows("select attribute, filled from fill_rates"))"""


def pages(*files):
    for file in map(Path, files):
        body, started = file.read_bytes(), time.process_time()
        for _ in range(50):
            assert parse_title_page(body)
        rate = 50 / (time.process_time() - started)
        print(f"{file.name}: {len(body) / 10**6:.1f} MB, {rate:.0f} pages a CPU second")


def generate(folder):
    def write(name, rows, columns, options=""):
        select = f"select {columns} from range({rows}) as it(n)"
        db.run(f"copy ({select}) to {literal(folder / name)} (format csv, quote '', {options})")

    with Database() as db:
        for name, table in IMDB.items():
            write(f"{name}.tsv.gz", *table, r"delim '\t', nullstr '\N'")
        write("films.csv", FILMS, "n item_id, 'film' title, n * 131 imdb_id", "header")
        write("pairs.csv", FILMS, "n % 1000 user_id, n item_id", "header")
        write("posts", *POSTS, "delim '|', header false")
    with (folder / "posts").open("rb") as plain, bz2.open(folder / "posts.bz2", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    (folder / "posts").unlink()


def dumps(folder):
    folder = Path(folder)
    if not (folder / "posts.bz2").exists():
        folder.mkdir(exist_ok=True)
        generate(folder)
    for name, text in STUDIES.items():
        (folder / f"{name}.toml").write_text(text)
        shutil.rmtree(folder / "home" / name, ignore_errors=True)
        child = subprocess.Popen(
            [sys.executable, "-c", BUILD, folder / f"{name}.toml", folder / "home"]
        )
        _, status, used = os.wait4(child.pid, 0)
        assert status == 0
        seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20  # Linux's unit
        print(f"{name}: {seconds:.0f} CPU seconds, {peak:.2f} GB at peak", flush=True)


if __name__ == "__main__":
    {"pages": pages, "dumps": dumps}[sys.argv[1]](*sys.argv[2:])
