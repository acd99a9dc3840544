import numpy as np
import pytest

from recsys.errors import Problem
from recsys.matrices import Csr
from recsys.topk import Product, thin_columns, top_k


def obvious(scores, k, open_cells):
    return [
        sorted(np.flatnonzero(is_open), key=lambda column: (-row[column], column))[:k]
        for row, is_open in zip(scores, open_cells, strict=True)
    ]


def random_case(seed):
    """Whole numbers make many ties and exact sums. Widths and densities reach both kernel paths."""
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 12), rng.choice([1, 7, 49, 300, 5000])
    exclude = rng.random((height, width)) < 0.2
    allowed = rng.random(width) < rng.choice([0.3, 1.1])
    return rng, int(rng.choice([1, 3, 50, 6000])), exclude, allowed


@pytest.mark.parametrize("seed", range(60))
def test_a_product_ranks_as_sorting_does(seed):
    rng, k, exclude, allowed = random_case(seed)
    height, width = exclude.shape
    left = rng.integers(-1, 3, (height, 9))
    right = rng.integers(1, rng.choice([2, 900]), (9, width))
    right *= rng.random(right.shape) < rng.choice([0.005, 0.5])
    ranking = top_k(Product(Csr(left), Csr(right)), k, Csr(exclude), allowed)
    scores = left @ right
    assert ranking.rows() == obvious(scores, k, (scores > 0) & ~exclude & allowed)
    assert list(ranking.scores) == [
        scores[r, c] for r, row in enumerate(ranking.rows()) for c in row
    ]


@pytest.mark.parametrize("seed", range(60))
def test_a_dense_array_ranks_as_sorting_does(seed):
    rng, k, exclude, allowed = random_case(seed)
    values = [-np.inf, -3e38, -2, -0.0, 0.0, 1e-40, 2, 3e38, *rng.normal(size=seed**2)]
    scores = rng.choice(values, exclude.shape).astype(np.float32)
    before = scores.copy()
    ranking = top_k(scores, k, Csr(exclude), allowed)
    assert ranking.rows() == obvious(scores, k, (scores > -np.inf) & ~exclude & allowed)
    assert list(ranking.scores) == [
        scores[r, c] for r, row in enumerate(ranking.rows()) for c in row
    ]
    assert (scores == before).all()


@pytest.mark.parametrize("seed", range(20))
def test_thinning_keeps_what_sorting_each_column_would(seed):
    rng = np.random.default_rng(seed)
    k, shape = int(rng.choice([1, 4, 90])), rng.choice([1, 6, 80], 2)
    cells = rng.integers(1, rng.choice([3, 900]), shape) * (
        rng.random(shape) < rng.random(shape[1])
    )
    expected = np.zeros(shape)
    for column, rows in enumerate(obvious(cells.T, k, cells.T > 0)):
        expected[rows, column] = cells[rows, column]
    assert (thin_columns(Csr(cells.astype(np.float32)), k).toarray() == expected).all()


def test_short_rows_are_closed_up_across_blocks():
    rng = np.random.default_rng(0)
    scores = rng.integers(1, 9, (900, 700)) * (rng.random((900, 700)) < rng.random((900, 1)))
    ranking = top_k(Product.of(Csr(scores)), 600)
    assert ranking.rows() == obvious(scores, 600, scores > 0)


@pytest.mark.parametrize("is_binary", [True, False])
def test_a_rows_scores_owe_nothing_to_the_other_rows(is_binary):
    """A cluster cuts users into other blocks than a local run, and must give the same lists."""
    rng = np.random.default_rng(0)
    left = Csr(rng.random((100, 40)) * (rng.random((100, 40)) < 0.5))
    right = (rng.random((40, 700)) < rng.random((40, 1)) ** 3) * 1.0  # long and short rows
    right = Csr(right if is_binary else right * rng.random(right.shape))
    alone = [top_k(Product(left[[row]], right), 20).scores for row in range(100)]
    assert (top_k(Product(left, right), 20).scores == np.concatenate(alone)).all()


def test_shapes_that_do_not_fit_never_reach_the_kernel():
    with pytest.raises(ValueError, match="cannot multiply"):
        top_k(Product(Csr((2, 3)), Csr((4, 5))), 1)
    with pytest.raises(ValueError, match="do not fit"):
        top_k(np.zeros((2, 3)), 1, Csr((2, 9)))


def test_a_result_too_big_for_memory_is_refused_with_an_estimate():
    huge = Csr((3_000_000, 3_000_000))
    with pytest.raises(Problem, match=r"needs about [\d,.]+ GB"):
        top_k(Product(huge, huge), 1_000_000)
