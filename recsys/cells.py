"""Chosen cells of a score matrix, without ranking the rest."""

import numpy as np

from recsys.machine import in_blocks
from recsys.matrices import Csr
from recsys.operands import arrays, product_work, require_fit, right_arrays
from recsys.topk import Product, Ranking, Scores


def at_cells(scores: Scores, cells: Csr) -> Ranking:
    """Return each row's cells, in their stored order, with their scores; 0 for no evidence."""
    from recsys import kernel

    if cells.shape != scores.shape:  # the kernel does not check bounds
        raise ValueError(f"cells of shape {cells.shape} do not fit scores of shape {scores.shape}")
    (height, width), lengths = cells.shape, np.diff(cells.indptr)
    if not isinstance(scores, Product):
        found = scores[np.repeat(np.arange(height), lengths), cells.indices]
        return Ranking(lengths, cells.indices, np.where(np.isfinite(found), found, 0), width)
    require_fit(scores.left, scores.right)
    (left_starts, *left), right = arrays(scores.left), right_arrays(scores.right)
    starts, columns, _ = arrays(cells)
    values = np.zeros(cells.nnz, np.float32)
    in_blocks(
        lambda start, stop: kernel.product_cells(
            (left_starts[start:], *left),
            right,
            (starts[start:], columns, values),
            width,
            stop - start,
        ),
        height,
        product_work(scores.left, scores.right) + cells.nnz,
    )
    if scores.base is not None:
        values += at_cells(scores.base, cells).scores
    if scores.scale is not None:
        values *= scores.scale[cells.indices]
    return Ranking(lengths, cells.indices, values, width)
