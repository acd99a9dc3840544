"""What items are called."""

import pytest

from tests.helpers import random_pairs

TITLES = "select title from titles where item_id = 'i3'"


def books(project, **columns):
    rows = [{name: value(n) for name, value in columns.items()} for n in range(30)]
    project.write_items([{"item_id": f"i{n}"} | row for n, row in enumerate(rows)])


def test_the_title_need_not_be_content(project):
    books(project, tags=lambda n: f"shelf {n}", label=lambda n: f"Book {n}")
    project.configure(items={"attributes": ["tags"], "title": "label"})
    assert project.built("titles", TITLES) == [("Book 3",)]
    assert project.built("fill_rates", "select attribute from fill_rates") == [("tags",)]


@pytest.mark.parametrize(
    ("attributes", "title"),
    [
        (["category_name", "blurb", "isbn", "x"], "Book 3"),
        (["x", "product_name"], "The 3"),
        (["category_name", "blurb", "isbn", "weight"], "i3"),
    ],
)
def test_with_none_named_it_is_the_attribute_that_reads_like_a_name(project, attributes, title):
    books(
        project,
        category_name=lambda n: ["Crime|Drama", "Comedy"][n % 2],
        blurb=lambda n: f"story {n} " * 40,
        isbn=lambda n: str(9780000 + n),
        weight=lambda n: f"{n}.5 kg",
        x=lambda n: f"Book {n}",
        product_name=lambda n: f"The {n}",
    )
    project.configure(items={"attributes": attributes})
    assert project.built("titles", TITLES) == [(title,)]


def test_the_title_may_be_a_column_of_the_interactions(project):
    rows = [(user, item, f"Book {item}") for user, item in random_pairs()]
    project.write_pairs(rows, ("user_id", "item_id", "label"))
    project.configure(items=None, recommenders={"sup": None}).configure(items={"title": "label"})
    assert project.built("titles", TITLES) == [("Book i3",)]
