"""The compiled loops of sparse products and top-k, behind `recsys.topk`, `.cells` and `.dense`.

Each top-k result is one int64 key, `-ordinal(score) << 32 | column`, so that sorting the keys
puts the best score first and the lower column first among ties. Compiled functions that call one
another share a file, because Numba's cache notices only changes to a function's own file.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Lengths = NDArray[np.int64]
Ordinals = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
# Unsigned indices spare Numba its test for negative ones, which would double the inner loop.
Indices = NDArray[np.uint32]
Offsets = NDArray[np.uint64]
Sparse = tuple[Offsets, Indices, Floats]
Dense = NDArray[np.floating[Any]]
Places = NDArray[np.int32]
Bits = NDArray[np.uint8]
Right = tuple[Offsets, Indices, Floats, Places, Floats, Bits]
"""See `recsys.operands.right_arrays`."""

compiled = njit(cache=True, nogil=True)
_LAST = np.iinfo(np.int64).max


@register_jitable
def flip_negatives(bits: Any) -> Any:
    """Turn float32 bits into ordinals, or back: negative floats' bits sort in reverse."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


_NO_EVIDENCE = int(flip_negatives(np.float32(-np.inf).view(np.int32)))


@compiled
def product_rows(
    left: Sparse,
    right: Right,
    exclude: tuple[Offsets, Indices],
    scale: Floats,
    base: Floats,
    k: int,
    lengths: Lengths,
) -> Keys:
    """Return the keys of each row's k best positive cells of the product, and fill `lengths`.

    That is `(base + left @ right) * scale`, where a `base` with no rows is all zeros.
    """
    left_starts, left_columns, _ = left
    right_starts, right_columns = right[0], right[1]
    exclude_starts, exclude_columns = exclude
    width, is_scaled = len(scale), (scale != 1).any()
    sums = np.zeros(width, np.float32)
    ordinals = sums.view(np.int32)  # positive floats sort as their bits do
    keys = np.empty(width + 1, np.int64)
    peaks = np.empty(width, np.int32)
    best, kept = np.empty(len(lengths) * k, np.int64), 0

    for row in range(len(lengths)):
        work = _add_rows(left, row, right, sums)
        if len(base):
            work, counted = width, base[row]
            for column in range(width):
                sums[column] += counted[column]
        for cell in range(exclude_starts[row], exclude_starts[row + 1]):
            sums[exclude_columns[cell]] = 0

        if work * 8 > width:
            if is_scaled:
                for column in range(width):
                    sums[column] *= scale[column]
            found = _shortlist(ordinals, np.int64(0), k, peaks, keys)
            sums[:] = 0
        else:  # retracing a few steps beats scanning a wide row
            found = 0
            for cell in range(left_starts[row], left_starts[row + 1]):
                inner = left_columns[cell]
                for other in range(right_starts[inner], right_starts[inner + 1]):
                    column = right_columns[other]
                    sums[column] *= scale[column]
                    keys[found] = _key(ordinals[column], column)
                    found += ordinals[column] > 0
                    ordinals[column] = 0
        lengths[row] = _keep_best(keys[:found], best[kept : kept + k])
        kept += lengths[row]
    return best[:kept]


@compiled
def dense_rows(
    scores: Floats, exclude: tuple[Offsets, Indices], allowed: Mask, k: int, lengths: Lengths
) -> Keys:
    """Return the keys of each row's k largest scores above -inf, and fill `lengths`."""
    exclude_starts, exclude_columns = exclude
    width = scores.shape[1]
    own, keys = np.empty(width, np.float32), np.empty(width + 1, np.int64)
    ordinals, peaks = own.view(np.int32), np.empty(width, np.int32)
    barred = np.flatnonzero(~allowed)
    best, kept = np.empty(len(lengths) * k, np.int64), 0
    for row in range(len(lengths)):
        given = scores[row]
        for column in range(width):
            own[column] = given[column] + np.float32(0)  # so that -0.0 ties with 0.0
        for column in range(width):
            ordinals[column] = flip_negatives(ordinals[column])
        for column in barred:
            ordinals[column] = _NO_EVIDENCE
        for cell in range(exclude_starts[row], exclude_starts[row + 1]):
            ordinals[exclude_columns[cell]] = _NO_EVIDENCE
        found = _shortlist(ordinals, _NO_EVIDENCE, k, peaks, keys)
        lengths[row] = _keep_best(keys[:found], best[kept : kept + k])
        kept += lengths[row]
    return best[:kept]


@compiled
def unpack(keys: Keys, columns: Places, scores: Floats) -> None:
    bits = scores.view(np.int32)
    for index in range(len(keys)):
        columns[index] = keys[index]  # its low half
        bits[index] = flip_negatives(-(keys[index] >> 32))


@compiled
def thin_columns(matrix: Sparse, width: int, k: int, lengths: Lengths) -> int:
    """Move each column's k largest cells to the front, fill `lengths`, and return their sum."""
    starts, columns, values = matrix
    ordinals, counts = values.view(np.int32), np.zeros(width, np.int64)
    for column in columns:
        counts[column] += 1
    ends, total = np.empty(width, np.uint64), 0
    for column in range(width):
        ends[column] = total
        total += counts[column] if counts[column] > k else 0
    # Only crowded columns are gathered. The others' keys land on one spare place.
    keys, strides = np.empty(total + 1, np.int64), (counts > k).astype(np.uint64)
    ends[counts <= k] = total
    for row in range(len(lengths)):
        for cell in range(starts[row], starts[row + 1]):
            column = columns[cell]
            keys[ends[column]] = _key(ordinals[cell], row)
            ends[column] += strides[column]
    limits = np.empty(width, np.int64)
    for column in range(width):
        end = np.int64(ends[column])
        limits[column] = _limit(keys[end - counts[column] : end], k) if strides[column] else _LAST
    kept = np.uint64(0)
    for row in range(len(lengths)):
        first = kept
        for cell in range(starts[row], starts[row + 1]):
            column, ordinal = columns[cell], ordinals[cell]
            columns[kept], ordinals[kept] = column, ordinal
            kept += np.uint64(_key(ordinal, row) <= limits[column])
        lengths[row] = kept - first
    return int(kept)


@compiled
def product_cells(left: Sparse, right: Right, wanted: Sparse, width: int, rows: int) -> None:
    """Fill the values of the first `rows` of `wanted` with those cells of `left @ right`."""
    starts, columns, values = wanted
    left_starts, left_columns, _ = left
    right_starts, right_columns = right[0], right[1]
    sums = np.zeros(width, np.float32)
    for row in range(rows):
        work = _add_rows(left, row, right, sums)
        for cell in range(starts[row], starts[row + 1]):
            values[cell] = sums[columns[cell]]
        if work * 8 > width:
            sums[:] = 0
            continue
        for cell in range(left_starts[row], left_starts[row + 1]):
            inner = left_columns[cell]
            for other in range(right_starts[inner], right_starts[inner + 1]):
                sums[right_columns[other]] = 0


@compiled
def whole_product(left: Sparse, right: Right, result: Floats) -> None:
    """Add `left @ right` to `result`."""
    for row in range(len(result)):
        _add_rows(left, row, right, result[row])


@compiled
def _add_rows(left: Sparse, row: int, right: Right, sums: Floats) -> np.int64:
    """Add one row of `left @ right` to `sums`, and return how many cells of `right` went in."""
    left_starts, left_columns, left_values = left
    starts, columns, values, places = right[:4]
    work, has_long_rows = np.int64(0), False
    for cell in range(left_starts[row], left_starts[row + 1]):
        inner, weight = left_columns[cell], left_values[cell]
        start, stop = starts[inner], starts[inner + 1]
        work += np.int64(stop - start)
        if places[inner] >= 0:
            has_long_rows = True
        elif len(values):
            for other in range(start, stop):
                sums[columns[other]] += weight * values[other]
        else:
            for other in range(start, stop):
                sums[columns[other]] += weight
    if has_long_rows:
        _add_long_rows(left, row, right, sums)
    return work


@compiled
def _add_long_rows(left: Sparse, row: int, right: Right, sums: Floats) -> None:
    """Add the rows that have dense copies. Rows of bits go four to each pass over `sums`."""
    starts, columns, values = left
    places, floats, bits = right[3:]
    most = np.int64(starts[row + 1] - starts[row]) + 3
    chosen, weights, count = np.empty(most, np.uint32), np.empty(most, np.float32), 0
    for cell in range(starts[row], starts[row + 1]):
        place = places[columns[cell]]
        chosen[count], weights[count] = place, values[cell]
        count += place >= 0
    for spare in range(count, count + 3):
        chosen[spare], weights[spare] = 0, 0
    if len(floats):
        for index in range(count):
            place, weight = chosen[index], weights[index]
            for column in range(len(sums)):
                sums[column] += weight * floats[place, column]
        return
    size = bits.shape[1]
    for start in range(0, len(sums), size):
        stripe, bit = sums[start : start + size], np.uint8(1 << start // size)
        for first in range(0, count, 4):
            a, b, c, d = chosen[first], chosen[first + 1], chosen[first + 2], chosen[first + 3]
            w, x, y, z = weights[first], weights[first + 1], weights[first + 2], weights[first + 3]
            for column in range(len(stripe)):
                stripe[column] += (
                    _if_set(bits[a, column], bit, w) + _if_set(bits[b, column], bit, x)
                ) + (_if_set(bits[c, column], bit, y) + _if_set(bits[d, column], bit, z))


@compiled
def _if_set(byte: np.uint8, bit: np.uint8, weight: np.float32) -> np.float32:
    return weight if np.uint8(byte & bit) else np.float32(0)  # Numba would widen to 64 bits


@compiled
def pack_rows(matrix: Sparse, rows: Places, bits: Bits) -> None:
    """Set a bit for each cell of some rows. Each eighth of a row has one bit of every byte."""
    starts, columns, _ = matrix
    size = np.uint32(bits.shape[1])
    for place, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            bits[place, columns[cell] % size] |= 1 << columns[cell] // size


@compiled
def _key(ordinal: int, column: int) -> np.int64:
    return -np.int64(ordinal) << 32 | np.int64(column)


@compiled
def _shortlist(ordinals: Ordinals, floor: int, k: int, peaks: Ordinals, keys: Keys) -> int:
    """Write the keys of a few cells that include the k best above `floor`; return how many.

    The row is dealt into lanes. If k lanes peak at some value or higher, no lower cell can be
    among the k best, so most lanes are never visited again. Unlike a heap, this has no branch
    to mispredict and the compiler turns it into vector instructions.
    """
    width = len(ordinals)
    lanes = min(width, int(np.sqrt(width * k)) // 32 * 32 + 48)
    peaks = peaks[:lanes]
    peaks[:] = floor
    for start in range(0, width, lanes):
        stripe = ordinals[start : start + lanes]
        for lane in range(len(stripe)):
            peaks[lane] = max(peaks[lane], stripe[lane])

    low, high = floor + 1, np.int64(floor)
    for lane in range(lanes):
        high = max(high, peaks[lane])
    while low < high:
        middle = np.int32((low + high + 1) >> 1)
        reaching = 0
        for lane in range(lanes):
            reaching += peaks[lane] >= middle
        if reaching < k:
            high = middle - 1
        else:
            low = np.int64(middle)
            if reaching <= k + k // 4:
                break

    chosen = 0
    for lane in range(lanes):
        reaches = peaks[lane] >= low
        peaks[chosen] = lane
        chosen += reaches
    found = 0
    for lane in peaks[:chosen]:
        for column in range(np.uint64(lane), np.uint64(width), np.uint64(lanes)):
            keys[np.uint64(found)] = _key(ordinals[column], column)
            found += ordinals[column] >= low
    return found


@compiled
def _keep_best(keys: Keys, best: Keys) -> int:
    """Copy the lowest of the distinct `keys` into `best`, in no order; return how many fit."""
    if len(keys) > len(best):
        limit, kept = _limit(keys, len(best)), 0
        for index in range(len(keys)):
            keys[np.uint64(kept)] = keys[index]
            kept += keys[index] <= limit
        keys = keys[:kept]
    for index in range(len(keys)):
        best[index] = keys[index]
    return len(keys)


@compiled
def _limit(keys: Keys, k: int) -> int:
    """Return a number that exactly k of the `keys` do not pass. They are distinct, and more."""
    low, high = _LAST, -_LAST
    for index in range(len(keys)):
        low, high = min(low, keys[index]), max(high, keys[index])
    while True:
        limit = (low >> 1) + (high >> 1) + (low & high & 1)
        # Moving to a real key skips the wide gaps that tied scores leave between them.
        within, below, above = 0, low, high
        for index in range(len(keys)):
            key = keys[index]
            within += key <= limit
            below = max(below, key if key <= limit else low)
            above = min(above, high if key <= limit else key)
        if within == k:
            return limit
        if within > k:
            high = below
        else:
            low = above
