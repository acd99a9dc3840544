import json
import re
import shlex
import tomllib
from contextlib import chdir
from datetime import date, timedelta

import pytest

from pipelines.study.locate import locate
from pipelines.study.study import Study
from tests.helpers import ROOT, SHARED, cli, needs_posix, needs_real_data
from tests.inputs.reading import written

NOUNS = ["mug", "lamp", "rug", "vase", "clock"]


def table(header, row, *, users=20, each=12):
    """Return a file in which `row` is filled in for each user's purchases, five days apart."""
    lines = [header] if header else []
    for user in range(users):
        for turn in range(each):
            item = (user + 3 * turn) % 25
            fields = {"u": user, "i": item, "n": turn % 5 + 1, "name": f"the {NOUNS[item % 5]}"}
            fields |= {"day": date(2026, 1, 1) + timedelta(5 * turn), "said": NOUNS[user % 5]}
            fields["ms"] = 1433221332117 + 5 * turn * 86_400_000
            lines.append(row.format(**fields))
    return "\n".join(lines) + "\n"


def catalogue(header, row):
    rows = (row.format(i=item, j=item + 900, name=NOUNS[item % 5]) for item in range(25))
    return "\n".join([header, *rows])


PLAIN = table("user,item", "{u},{i}")


@pytest.fixture
def init(tmp_path):
    def run(interactions, *flags, items=None, name="events.csv"):
        files = [written(tmp_path / name, interactions)]
        files += [written(tmp_path / "items.csv", items)] if items else []
        output = tmp_path / "studies" / "my shop.toml"
        result = cli("init", *files, "-o", output, *flags)
        if result.exit_code:
            assert not output.exists()
            return result.output
        assert Study.read(locate(output)).interactions.path == files[0]
        return tomllib.loads(output.read_text("utf-8"))

    return run


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        (
            '"User-ID";"ISBN";"Book-Rating"',
            '"{u}";"00{i}";"{n}"',
            {"user": "User-ID", "item": "ISBN", "rating": "Book-Rating", "min_rating": 4},
        ),
        ("userID\tartistID\tweight", "{u}\t{i}\t{n}00", {"user": "userID", "item": "artistID"}),
        (
            "timestamp,visitorid,event,itemid,transactionid",
            "{ms},{u},view,{i},",
            {"user": "visitorid", "item": "itemid", "time": "timestamp"},
        ),
        (
            "app_id,date,is_recommended,hours,user_id,review_id",
            "{i},{day},true,{n},{u},{u}{i}",
            {"user": "user_id", "item": "app_id", "rating": "is_recommended", "time": "date"},
        ),
        (
            "Name,Email,Paid at,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Notes",
            "#{u},{u}@example.com,,{day} 10:00:00 -0500,1,{name},S-{i},{said}",
            {"user": "Email", "item": "Lineitem sku", "time": "Created at"}
            | {"attributes": ["Lineitem name"]},
        ),
        (
            "Umsätze 2026\n\nKunden-Nr.;Artikelnummer;Datum;Lieferung",
            "{u};{i};{day:%d.%m.%Y};{day}",
            {"user": "Kunden-Nr.", "item": "Artikelnummer", "time": "Datum"},
        ),
        (
            ",dim_user_id,parent_asin,title,tag,ship_date",
            "{u}{i},{u},B{i},{said} is great,{name},{day}",
            {"user": "dim_user_id", "item": "parent_asin"},
        ),
    ],
)
def test_columns_are_recognised_and_users_words_are_not_content(init, header, row, expected):
    study = init(table(header, row))
    assert study["interactions"] == {"path": "../events.csv"} | expected
    algorithms = {entry["algorithm"] for entry in study["recommenders"].values()}
    assert ("sup" in algorithms) == ("analysis" in study) == ("attributes" in expected)


def test_returns_and_a_word_for_no_customer_are_filtered_out(init):
    rows = table("Customer ID,SKU,Qty", "{u},{i},1") + "1,1,-1\n" + "NA,2,1\n" * 20
    assert init(rows)["interactions"]["where"] == """"Qty" > 0 and "Customer ID" != 'NA'"""


def test_a_scale_on_which_zero_means_unrated_gets_no_threshold(init):
    rows = table("user,item,rating", "{u},{i},0") + "1,2,10\n"
    assert "min_rating" not in init(rows)["interactions"]


@pytest.mark.parametrize(
    ("text", "question", "flags"),
    [
        (table("a,item", "{u},{i}"), '--user with one of these:\n  "a": ', ["--user", "A"]),
        (
            table("user,track_id,sku", "{u},{i},{i}"),
            '--item .*\n  "track_id".*\n  "sku"',
            ["--item", "sku"],
        ),
        (table("", "{u},{i}"), "--columns user_id,item_id", ["--columns", "user, item"]),
        (
            table("user,item,date", "{u},{i},0{n}/04/2026"),
            "Pass --date-order day-first or --date-order month-first",
            ["--date-order", "day-first"],
        ),
        (
            table("user,item,order_date,invoice_date", "{u},{i},{day},{day}"),
            '--time with one of "order_date", "invoice_date"',
            ["--time", ""],
        ),
        (
            table("user,item", "é{u},{i}").encode("cp1252"),
            "--encoding cp1252",
            ["--encoding", "cp1252"],
        ),
    ],
    ids=["user", "item", "header", "date-order", "time", "encoding"],
)
def test_init_asks_where_it_cannot_tell(init, text, question, flags):
    assert re.search(question, init(text))
    assert init(text, *flags)["protocol"]["split"]


def test_the_items_id_is_found_by_its_values_and_content_is_only_words_about_the_item(init):
    items = catalogue(
        "id,book_id,title,price,image,also_bought,top_review,lang",
        "{i},{j},{name},9.5,https://example.com/{name},{name},{name},en",
    )
    found = init(table("user_id,book_id", "{u},{i}"), items=items)["items"]
    assert found == {"path": "../items.csv", "id": "id", "attributes": ["title"], "title": "title"}


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (table("user,item,text", "{u},{i},{said}"), "looks like more interactions"),
        (catalogue("item,title", "00{i},{name}"), r'only 0 of the 25 .*"0".*"000"'),
        (catalogue("item,price", "{i},{j}"), "--attribute"),
    ],
    ids=["reviews", "other ids", "no text"],
)
def test_an_items_file_that_will_not_do(init, items, message):
    assert re.search(message, init(PLAIN, items=items))


def test_users_with_one_item_each_are_explained(init):
    assert "none of the 20 users has two" in init(table("user,item", "{u},{i}", each=1))


@needs_posix
def test_column_names_stay_text_in_the_study_file(init):
    odd = "a\"b'\\\n[protocol]\nseed = 7 #"
    row = json.dumps({"user": "<u>", "item": "<i>", odd: "<name>", f"review {odd}": "<said>"})
    row = row.replace("{", "{{").replace("}", "}}").replace("<", "{").replace(">", "}")
    study = init(table("", row), name='it\'s "a".jsonl')
    assert study["interactions"]["attributes"] == [odd]
    assert "seed" not in study["protocol"]


def test_a_study_file_is_not_replaced_unasked(tmp_path):
    data, output = written(tmp_path / "a.csv", PLAIN), written(tmp_path / "a.toml", "mine")
    assert "--force" in cli("init", data, "-o", output).output
    assert "ends in .toml" in cli("init", data, "-o", data, "--force").output
    assert (output.read_text(), data.read_text()) == ("mine", PLAIN)


def test_the_walk_through(tmp_path, monkeypatch):
    """Its files are shown by their first lines, which the test extends; its commands all run."""
    page = (ROOT / "docs" / "your-data.md").read_text("utf-8")
    orders, products = (
        text.splitlines()[0] for text in re.findall(r"```csv\n(.*?)```", page, re.S)
    )
    rows = table(orders, "{u}{i},{day},C{u},P{i},1", users=40) + "9,2026-01-05,C1,P1,-1\n"
    written(tmp_path / "orders.csv", rows)
    written(tmp_path / "products.csv", catalogue(products, "P{i},{name},The {name} of the year,9"))
    monkeypatch.delenv("RECSYS_HOME", raising=False)
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines()
    with chdir(tmp_path):
        results = [cli(*shlex.split(command)[1:]) for command in commands]
    assert [result.exit_code for result in results] == [0] * len(commands), results[-1].output
    shown = tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.S)[1])
    study = tomllib.loads((tmp_path / "shop.toml").read_text())
    assert {name: study[name] for name in shown} == shown
    assert (tmp_path / "recsys-results" / "shop" / "report.html").is_file()


@needs_real_data
@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "columns", "content", "split"),
    [
        (
            ["online-retail/Online Retail.xlsx"],
            ("CustomerID", "StockCode"),
            {"Description"},
            "time",
        ),
        (
            ["amazon-gift-cards/Gift_Cards_5.json.gz", "amazon-gift-cards/meta_Gift_Cards.json.gz"],
            ("reviewerID", "asin"),
            {"category", "description", "title", "brand", "feature", "main_cat", "price"},
            "time",
        ),
        (["amazon-gift-cards/Gift_Cards_5.json.gz"], ("reviewerID", "asin"), set(), "time"),
        (
            ["ml-latest-small/ratings.csv", "ml-latest-small/movies.csv"],
            ("userId", "movieId"),
            {"title", "genres"},
            "last",
        ),
        (
            ["citeulike-plain/a-interactions.csv", "citeulike-plain/a-items.jsonl"],
            ("user_id", "item_id"),
            {"title", "tags"},
            "given",
        ),
    ],
)
def test_real_exports_need_no_flags_and_enough_users_are_tested(
    project, files, columns, content, split
):
    paths = [SHARED / "data" / file for file in files]
    assert cli("init", *paths, "-o", project.file, "--force").exit_code == 0
    study = Study.read(locate(project.file))
    assert (study.interactions.user, study.interactions.item) == columns
    assert set(study.attributes) == content
    assert study.protocol.split == split
    counts = "select count(distinct user_code), (select count(*) from users) from held_out"
    ((tested, users),) = project.built("held_out", counts)
    assert tested > 0.8 * users if split != "time" else tested >= 100


def test_a_first_row_of_data_is_not_taken_for_a_header(init):
    films = catalogue("", "{i}::The {name} (1999)::Drama|War").lstrip()
    assert "--items-columns item_id,title" in init(PLAIN, items=films)
    assert "--columns user_id" in init(table("", "u{u},i{i}"), "--user", "u0", "--item", "i0")
    numbered = init(table("0,1", "{u},{i}"), "--user", "0", "--item", "1")
    assert numbered["interactions"]["user"] == "0"


def test_a_header_may_give_types_as_recboles_do(init):
    found = init(table("user_id:token\titem_id:token\trating:float", "{u}\t{i}\t{n}"))
    assert found["interactions"]["item"] == "item_id:token"
    assert found["interactions"]["min_rating"] == 4


def test_a_catalogues_list_of_who_chose_an_item_is_not_content(init):
    items = catalogue("id,title,liked_by,buyers", "{i},The {name},ann {name},bob {name}")
    assert init(PLAIN, items=items)["items"]["attributes"] == ["title"]


def test_swapped_files_are_named_as_such(init):
    assert "Give the interactions first" in init(catalogue("item,title", "{i},{name}"), items=PLAIN)
