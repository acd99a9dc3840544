"""Products with a dense result, on every core. SciPy's use one."""

import numpy as np
from numpy.typing import NDArray

from recsys.machine import in_blocks
from recsys.matrices import Csr
from recsys.operands import arrays, product_work, require_fit, right_arrays

Dense = NDArray[np.float64]


def counts(left: Csr, right: Csr) -> NDArray[np.float32]:
    """Return `left @ right` in 32-bit floats, which hold counts exactly."""
    from recsys import kernel

    require_fit(left, right)
    (starts, columns, values), operand = arrays(left), right_arrays(right)
    result = np.zeros((left.shape[0], right.shape[1]), np.float32)
    in_blocks(
        lambda start, stop: kernel.whole_product(
            (starts[start:], columns, values), operand, result[start:stop]
        ),
        len(result),
        product_work(left, right),
    )
    return result


def product(left: Csr, right: Dense) -> Dense:
    """Return `left @ right`. The sparse values are read as 32-bit floats."""
    from recsys import kernel

    require_fit(left, right)
    result, operand = np.empty((left.shape[0], right.shape[1])), arrays(left)
    in_blocks(
        lambda start, stop: kernel.sparse_times_dense(operand, right, start, stop, result),
        result.shape[1],
        left.nnz * result.shape[1] + right.size,
    )
    return result
