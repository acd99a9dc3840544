"""Each item's vector as a ridge regression on those of its nearest items."""

import numpy as np

from recsys.machine import in_blocks
from recsys.matrices import Csr, Mask, only_rows, unit_rows, with_values
from recsys.operands import arrays
from recsys.topk import Product, nearest


def nearest_by_content(vectors: Csr, k: int, targets: Mask, among: Mask) -> Csr:
    """Return items x items, with each target's k largest cosines to other items `among` some."""
    units = unit_rows(vectors)
    return nearest(Product(only_rows(units, targets), only_rows(units, among).T.tocsr()), k)


def regressed(vectors: Csr, near: Csr, l2: float) -> Csr:
    """Return `near` with w in place of row j's cosines, where w minimises

    |v_j - sum of w_i v_i|^2 + l2 |w|^2, over j's neighbours i and vectors v of unit length.
    """
    from recsys import ridge_kernel

    units, (starts, columns, cosines) = arrays(unit_rows(vectors)), arrays(near)
    weights, lengths = cosines.copy(), np.diff(near.indptr).astype(float)
    in_blocks(
        lambda start, stop: ridge_kernel.regress_rows(
            units, vectors.shape[1], (starts[start:], columns, weights), float(l2), stop - start
        ),
        near.shape[0],
        (lengths**3).sum() + near.nnz * vectors.nnz / max(vectors.shape[0], 1),
    )
    return with_values(near, weights)
