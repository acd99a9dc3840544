"""Products with a dense result, on every core. SciPy's use one."""

import numpy as np
from numpy.typing import NDArray

from recsys.machine import in_blocks
from recsys.matrices import Csr, kernel_arrays

Dense = NDArray[np.float64]


def counts(left: Csr, right: Csr) -> NDArray[np.float32]:
    """Return `left @ right` in 32-bit floats, which hold counts exactly."""
    from recsys import kernel

    result = np.zeros(_shape(left, right), np.float32)
    (starts, columns, values), operand = kernel_arrays(left), kernel_arrays(right)
    in_blocks(
        lambda start, stop: kernel.whole_product(
            (starts[start:], columns, values), operand, result[start:stop]
        ),
        len(result),
    )
    return result


def product(left: Csr, right: Dense) -> Dense:
    """Return `left @ right`. The sparse values are read as 32-bit floats."""
    from recsys import kernel

    result, operand = np.empty(_shape(left, right)), kernel_arrays(left)
    in_blocks(
        lambda start, stop: kernel.sparse_times_dense(operand, right, start, stop, result),
        result.shape[1],
    )
    return result


def _shape(left: Csr, right: Csr | Dense) -> tuple[int, int]:
    if left.shape[1] != right.shape[0]:  # the kernels do not check bounds
        raise ValueError(f"cannot multiply {left.shape} by {right.shape}")
    return left.shape[0], right.shape[1]
