import pytest

from recsys.errors import Problem
from tests.helpers import random_items, random_pairs

CLEAN = "user_id,item_id\n007,i1\nZoë,i2\n"


def read(project, content, **settings):
    (project.folder / "pairs.csv").write_bytes(content)
    return project.configure(interactions=settings, items=None, recommenders=None).built(
        "interactions"
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 1).rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("user_id,item_id", '"User_ID ","ITEM_ID"'),
        "Orders, all; 2026\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("user_id,item_id", "User Id,itemId"),
        CLEAN.replace("\n", "\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n", 1),
        CLEAN + CLEAN,
        '"Best" sellers\n' + CLEAN,
        CLEAN.replace("user_id", '"User\nID"').replace(",", "\t"),
    ],
)
def test_a_csv_file_as_people_save_it(project, text):
    assert read(project, text.encode()) == [("007", "i1"), ("Zoë", "i2")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_a_setting(project, encoding):
    with pytest.raises(Problem, match="encoding = "):
        read(project, CLEAN.encode(encoding))
    assert read(project, CLEAN.encode(encoding), encoding=encoding)[1] == ("Zoë", "i2")


def test_ids_stay_as_typed_however_late(project):
    rows = "".join(f"{n},{n % 7}\n" for n in range(30_000)) + "a,0114709\na,3.50\n"
    assert read(project, f"user_id,item_id\n{rows}".encode())[-2:] == [
        ("a", "0114709"),
        ("a", "3.50"),
    ]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "is empty"),
        ("user_id,item_id\n", {}, "no row with both"),
        ("user_id,ISBN\nu,1\n", {}, 'has no column "item_id"; it has "user_id", "ISBN"'),
        ("user_id,item_id,item_id\nu,1,2\n", {}, '2 columns named "item_id"'),
        ("user_id,item_id\nu,1\nu,2,3\n", {}, r"pairs.csv.*[Ll]ine:? 3"),
        ("user_id,item_id,r\nu,1,good\n", {"rating": "r"}, r'line 2: column "r" has "good"'),
        ("user_id,item_id,r\nu,1,3\n", {"rating": "r", "min_rating": 4}, "reaches .*min_rating"),
    ],
)
def test_a_bad_file_is_explained(project, text, settings, message):
    with pytest.raises(Problem, match=message):
        read(project, text.encode(), **settings)


def test_every_row_but_an_empty_one_is_kept_for_counting(project):
    project.write_pairs([("u", "i1", ""), ("", "i1", ""), ("", "", ""), ("", "", "x")], "abc")
    project.configure(interactions={"user": "a", "item": "b"})
    rows = project.built("raw_interactions", "select user_id, item_id from raw_interactions")
    assert rows == [("u", "i1"), (None, "i1"), (None, None)]


def test_names_and_ids_that_look_like_code_stay_text(project):
    project.write_pairs([("=1+1", "'); --", "<script>")], ['a"b', "it's", "t"])
    keys = {"user": 'a"b', "item": "it's", "attributes": ["t"]}
    project.configure(interactions=keys, items=None)
    assert project.built("interactions") == [("=1+1", "'); --")]
    assert project.built("items") == [("'); --", "<script>")]


def test_json_lines_hold_text_numbers_and_lists(project):
    project.write_pairs([("u", "1"), ("u", "02"), ("u", "3")])
    project.write_items(
        [
            {"item_id": 1, "title": 1984, "tags": "lone"},
            {"item_id": "02", "title": None, "tags": ["a b", "c"]},
            {"item_id": 3.0},
        ]
    )
    assert project.built("items") == [
        ("02", None, ["a b", "c"]),
        ("1", "1984", ["lone"]),
        ("3", None, None),
    ]


def test_a_broken_json_line_is_named(project):
    (project.folder / "items.jsonl").write_text('{"item_id": "i1"}\n{"item_id": \n')
    with pytest.raises(Problem, match=r"items.jsonl, line 2: not a whole JSON object"):
        project.built("items")


@pytest.mark.parametrize("order", [1, -1])
def test_an_item_described_twice_keeps_its_longest_row(project, order):
    project.write_items([{"item_id": "i1", "title": t, "tags": []} for t in ("x", "long")[::order]])
    assert project.built("items", "select title from items where item_id = 'i1'") == [("long",)]


@pytest.mark.parametrize("spelling", ["item-{}", "I{}", "0i{}"])
def test_ids_spelled_two_ways_stop_the_run(project, spelling):
    project.write_items(
        [item | {"item_id": spelling.format(n)} for n, item in enumerate(random_items())]
    )
    with pytest.raises(Problem, match=rf'0 of the 30 .*\(0%\).*"i0".*"{spelling.format(0)}"'):
        project.run()


def test_an_items_file_may_cover_only_some_items(project):
    project.write_items(random_items()[:5])
    assert len(project.built("items")) == len({item for _, item in random_pairs()})


def test_movielens_from_a_folder(project):
    (project.folder / "ratings.dat").write_text("1::9::4::0\n1::8::3::0\n")
    films = '9::Café: Deux (1999)::Drama|War\n8::"Open (2000)::Drama\n'
    (project.folder / "movies.dat").write_bytes(films.encode("latin-1"))
    project.configure(interactions={"source": "movielens", "path": "."}, items=None)
    assert project.built("interactions") == [("1", "9")]
    assert project.built("items") == [
        ("8", '"Open (2000)', ["Drama"]),
        ("9", "Café: Deux (1999)", ["Drama", "War"]),
    ]
