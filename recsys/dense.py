"""Products with a dense result, on every core. SciPy's use one."""

import numpy as np
from numpy.typing import NDArray

from recsys.machine import in_blocks
from recsys.matrices import Csr, kernel_arrays

Dense = NDArray[np.float64]


def product(left: Csr, right: Csr | Dense) -> Dense:
    """Return `left @ right`. Sparse values are summed as 32-bit floats: exact for counts."""
    from recsys import kernel

    if left.shape[1] != right.shape[0]:  # the kernels do not check bounds
        raise ValueError(f"cannot multiply {left.shape} by {right.shape}")
    starts, columns, values = kernel_arrays(left)
    operand = np.ascontiguousarray(right) if isinstance(right, np.ndarray) else kernel_arrays(right)
    result = np.zeros((left.shape[0], right.shape[1]))

    def multiply(start: int, stop: int) -> None:
        rows = starts[start:], columns, values
        if isinstance(operand, np.ndarray):
            kernel.sparse_times_dense(rows, operand, result[start:stop])
        else:
            kernel.whole_product(rows, operand, result[start:stop])

    in_blocks(multiply, len(result))
    return result
