"""Uses the installed `recsys` as a user would, on generated data, and stops at the first fault.

    python tests/windows/commands.py [FOLDER]

The study goes under FOLDER, and its home in the temporary folder, so they can be on two drives.
"""

import csv
import os
import platform
import random
import subprocess
import sys
import sysconfig
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import tomlkit

RECSYS = Path(sysconfig.get_path("scripts"), "recsys")
SHELVES = ("café", "東京", "Łódź", "ocean")  # no one code page has them all


def recsys(*arguments: object) -> str:
    """Return what a command writes to a pipe."""
    print("recsys", ascii(" ".join(map(str, arguments))), flush=True)
    done = subprocess.run([RECSYS, *map(str, arguments)], capture_output=True, check=False)
    said = done.stderr.decode(errors="replace")
    if done.returncode or "Traceback" in said:
        sys.exit(f"It failed with status {done.returncode}:\n{said}")
    return done.stdout.decode()


def write_csv(name: str, rows: list[tuple[str, ...]]) -> None:
    """Write it as Excel does: with a byte order mark, and CRLF."""
    with Path(name).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def write_shop(seed: int) -> None:
    choose = random.Random(seed)
    books = [(f"{SHELVES[n % 4]}-{n}", f"Tale{n % 9} of {SHELVES[n % 4]}") for n in range(120)]
    orders = [
        (f"user{user}", book)
        for user in range(150)
        for book, _ in choose.sample(books[user % 4 :: 4], 14)
    ]
    write_csv("books.csv", [("item_id", "title"), *books])
    write_csv("orders.csv", [("user_id", "item_id"), *orders])


def shorten_study() -> None:
    study = tomlkit.parse(Path("shop.toml").read_text("utf-8"))
    study["recommenders"] = {"cf": {"algorithm": "user-knn"}, "sup": {"algorithm": "sup"}}
    study["refresh"] = {"keep": 1}
    Path("shop.toml").write_text(tomlkit.dumps(study), "utf-8")


def run(seed: int) -> Path:
    """Run the study on new orders, and return the database whose path it prints."""
    write_shop(seed)
    printed = dict(line.split(":", 1) for line in recsys("run", "shop.toml").splitlines()[-2:])
    report, results = (Path(printed[name].strip()) for name in ("Report", "Results"))
    assert "</html>" in report.read_text("utf-8")
    assert results.is_file(), f"{results} does not exist"
    return results


def check_sql() -> None:
    query = "select distinct split_part(item_id, '-', 1) as shelf from recommendations"
    for layout in ("table", "csv"):
        answer = recsys("sql", "shop.toml", query, "--format", layout)
        assert all(shelf in answer for shelf in SHELVES), answer
    assert "leaderboard (" in recsys("sql", "shop.toml")


def check_export() -> None:
    for what in ("tables", "figures", "splits"):
        recsys("export", "shop.toml", what, "-o", what)
        assert any(Path(what).iterdir())
    recsys("export", "shop.toml", "lists", "-o", "lists.csv")
    assert "東京" in Path("lists.csv").read_text("utf-8")
    assert "東京" in recsys("export", "shop.toml", "lists")


def check_pruning(results: Path, published: Path) -> None:
    with duckdb.connect(results, read_only=True) as analyst:
        run(seed=2)
        assert sorted(path.name for path in published.iterdir()) == ["000001", "000002"]
        assert analyst.sql("select publication from about").fetchall() == [(1,)]
    run(seed=3)
    assert [path.name for path in published.iterdir()] == ["000003"]
    assert not list((published.parent / "build").glob("trash*"))
    print("Pruning spared the open results, and removed them once they were closed.")


def main(folder: str | None = None) -> None:
    print(f"Python {platform.python_version()} on {platform.platform()}")
    with (
        TemporaryDirectory(prefix="Zoë's shop ", dir=folder) as shop,
        TemporaryDirectory(prefix="résultats 東京 ") as home,
        TemporaryDirectory() as scratch,
        chdir(shop),
    ):
        os.environ |= {"RECSYS_HOME": home, "TMPDIR": scratch}
        write_shop(seed=1)
        recsys("init", "orders.csv", "books.csv", "-o", "shop.toml")
        shorten_study()
        results = run(seed=1)
        check_sql()
        check_export()
        check_pruning(results, Path(home, "shop", "published"))
        assert not list(Path(scratch).glob("recsys-*")), "temporary files were left behind"
    print("init, run, sql, export and pruning work.")


if __name__ == "__main__":
    main(*sys.argv[1:])
