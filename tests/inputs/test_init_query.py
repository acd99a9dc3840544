"""init starts from a query, and writes out the queries that mend what it meets."""

import shlex

import pytest

from pipelines.study.locate import locate
from pipelines.study.study import Study
from tests.helpers import cli
from tests.inputs.drafting import read_back
from tests.inputs.reading import rows_of, written
from tests.postgres import PASSWORD

PAIRS = [(user, (user + 3 * turn) % 20 + 1) for user in range(30) for turn in range(4)]
OUTPUT = "studies/study.toml"  # so that a query's files are not found from the working folder


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def save(folder, name, header, rows):
    written(folder / name, "\n".join([header, *rows]) + "\n")


def init(*arguments):
    return cli("init", *arguments, "-o", OUTPUT)


def advised(result):
    """Return the flags that a refusal writes out, as a shell would pass them."""
    assert result.exit_code == 1
    lines = (line for line in result.output.splitlines() if line.startswith("  --"))
    return [word for line in lines for word in shlex.split(line)]


def study(result):
    assert result.exit_code == 0, result.output
    return Study.read(locate(OUTPUT))


def pairs(source):
    return sorted(rows_of(source, "user_id::int, item_id::int"))


@pytest.mark.parametrize("files", [("orders.csv", "lines.csv"), ("lines.csv", "orders.csv")])
@pytest.mark.parametrize(("key", "link"), [("id", "order_id"), ("Order No", "Order No")])
def test_orders_are_joined_to_their_lines(folder, files, key, link):
    save(folder, "orders.csv", f"{key},customer,note", (f"9{user},{user}," for user in range(30)))
    save(folder, "lines.csv", f"{link},sku,note", (f"9{user},{item}," for user, item in PAIRS))
    assert "join" in init("lines.csv").output
    assert pairs(study(init(*advised(init(*files)))).interactions) == sorted(PAIRS)


@pytest.mark.parametrize(("in_events", "in_items"), [("", "05"), ("05", "")])
def test_lost_zeros_are_mended(folder, in_events, in_items):
    save(folder, "a.csv", "user,isbn", (f"{user},{item:{in_events}}" for user, item in PAIRS))
    save(folder, "b.csv", "ref,title", (f"{item:{in_items}},Book {item}" for item in range(1, 21)))
    result = init("b.csv" if in_events else "a.csv", *advised(init("a.csv", "b.csv")))
    assert study(result).item_source.id == "ref"
    assert "20 of the interactions' 20 items" in result.output


def test_a_list_of_items_is_not_one_item(folder):
    histories = {user: [item for who, item in PAIRS if who == user] for user in range(30)}
    histories[0].append(99)
    rows = (f"{user},{' '.join(map(str, items))}" for user, items in histories.items())
    save(folder, "a.csv", "user,seen", rows)
    flags = advised(init("a.csv", "--item", "seen"))
    assert pairs(study(init(*flags, "--item", "seen")).interactions) == sorted([*PAIRS, (0, 99)])


@pytest.mark.parametrize("ending", [";", " -- all of it", ";\n-- all of it\n"])
def test_advice_builds_on_a_query_however_that_ends(folder, ending):
    save(folder, "a.csv", "user,isbn", (f"{user},{item:05}" for user, item in PAIRS))
    save(folder, "b.csv", "ref,title", (f"{item},Book {item}" for item in range(1, 21)))
    advice = init("--query", f"from '../a.csv'{ending}", "b.csv").output
    flags = shlex.split(advice.partition("pass:")[2])
    assert pairs(study(init(*flags, "b.csv")).interactions) == sorted(PAIRS)


def test_variants_get_the_text_of_their_product(folder):
    save(folder, "a.csv", "user,sku", (f"{user},{item}" for user, item in PAIRS))
    rows = (
        f"h{item // 4},{'' if item % 4 else f'Shirt {item // 4}'},{item + 1}" for item in range(20)
    )
    save(folder, "b.csv", "x,y,z", rows)
    titles = dict(rows_of(study(init("a.csv", "b.csv")).item_source, "item_id::int, y"))
    assert titles == {item + 1: f"Shirt {item // 4}" for item in range(20)}


def test_a_few_blanks_are_no_sign_of_variants(folder):
    save(folder, "a.csv", "user,sku", (f"{user},{item}" for user, item in PAIRS))
    rows = (
        f"{n + 1},Shirt {min(n, 18) + 50},{'' if n > 17 else f'Soft {n + 50}'}" for n in range(20)
    )
    save(folder, "b.csv", "sku,title,blurb", rows)
    assert study(init("a.csv", "b.csv")).item_source.path == folder / "b.csv"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give a file of INTERACTIONS, or --query"),
        (("a.csv", "b.csv", "--query", "select 1"), "b.csv is one file too many"),
        (("a.csv", "--database", "SHOP"), "database needs query"),
        (
            ("--query", "select 1 as user, 2 as item, 3 as a", *["--attribute", "a"] * 2),
            "--attribute: a name is repeated",
        ),
        (("--query", "drop table x"), "one SELECT"),
        (("--query", "select 1", "--database", "postgresql://a:secret@h/d"), "name of an env"),
    ],
)
def test_mistakes_are_named(arguments, message):
    output = init(*arguments).output
    assert message in output
    assert "secret" not in output


def test_init_reads_postgresql(folder, postgres):
    postgres.run("create table sales (customer_id int, sku int, at timestamptz, stars numeric)")
    postgres.run("create table books (id int, title text, tags text[])")
    postgres.insert(
        "sales",
        ((*pair, f"2025-01-{n % 27 + 1:02}", 2 + 3 * (n % 4 > 0)) for n, pair in enumerate(PAIRS)),
    )
    postgres.insert("books", ((item, f"Book {item}", [f"tag {item % 3}"]) for item in range(1, 21)))
    queries = "--query", "select * from sales", "--items-query", "table books"
    result = init(*queries, "--database", "SHOP_DATABASE")
    found = study(result)
    assert pairs(found.interactions) == sorted(PAIRS)
    assert (found.interactions.time, found.interactions.min_rating) == ("at", 4)
    text = (folder / OUTPUT).read_text()
    assert read_back(text)["items"] == {
        "query": "table books",
        "database": "SHOP_DATABASE",
        "id": "id",
        "attributes": ["title", "tags"],
        "title": "title",
    }
    assert PASSWORD not in text + result.output
