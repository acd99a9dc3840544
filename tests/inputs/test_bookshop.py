import pytest

from pipelines.sources.bookshop.shop import Shop


def test_the_seed_decides_everything():
    one, same, other = Shop(200, 0), Shop(200, 0), Shop(200, 1)
    assert one.catalogue().equals(same.catalogue())
    assert one.sales(50, 900).equals(same.sales(50, 900))
    assert not one.sales(50, 900).equals(other.sales(50, 900))


@pytest.mark.parametrize(("books", "customers", "sales"), [(500, 200, 3000), (5000, 4000, 200_000)])
def test_it_takes_a_size_and_sales_are_long_tailed(books, customers, sales):
    shop = Shop(books, 0)
    sold = shop.sales(customers, sales)
    assert shop.catalogue()["item_id"].n_unique() == books
    assert sold["user_id"].n_unique() == customers
    assert sold.n_unique() == len(sold) == pytest.approx(sales, rel=0.05)
    assert sold["item_id"].value_counts(sort=True)["count"][: books // 5].sum() > len(sold) / 2
