"""The searches of the attribute and singling-out attacks, compiled with numba."""

import numpy as np

from synthwidget.compiled import njit

# Rows checked at once: enough for vector registers, and few enough that one condition often rules out all.
_STEP = 256


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"}, error_model="numpy")
def nearest_without(
    queries: np.ndarray,
    bonuses: np.ndarray,
    left_out: np.ndarray,
    blocks: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    costs: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """For each query and each column `left_out`, the nearest row of an `Index` by the other columns, and its cost.

    A column costs min(|a - b|, 1), and the query's bonus for it as well unless a equals b. The columns are summed
    once for all that are left out, and a block is skipped if its bounds can improve on none of them.
    """
    count, columns, size = blocks.shape
    zero, one = np.float32(0), np.float32(1)
    gaps, bounds = np.empty((columns, count), np.float32), np.empty(count, np.float32)
    parts, sums = np.empty((columns, size), np.float32), np.empty(size, np.float32)
    slack = np.empty(count, np.float32)
    for q in range(len(queries)):
        best = costs[q]
        bounds[:] = zero
        for column in range(columns):
            value, bonus = queries[q, column], bonuses[q, column]
            for block in range(count):
                gap = max(lows[column, block] - value, value - highs[column, block])
                gaps[column, block] = min(gap, one) + bonus if gap > zero else zero
                bounds[block] += gaps[column, block]
        home, visits = int(np.argmin(bounds)), 0
        slack[:] = one
        # Outwards from the most promising block, so that the costs to beat fall early.
        for step in range(2 * max(home, count - home) + 1):
            block = home + (step + 1) // 2 * (1 if step % 2 else -1)
            if block < 0 or block >= count or slack[block] <= zero:
                continue
            sums[:] = zero
            for column in range(columns):
                value, bonus = queries[q, column], bonuses[q, column]
                for row in range(size):
                    gap = abs(blocks[block, column, row] - value)
                    parts[column, row] = min(gap, one) + bonus if gap > zero else zero
                    sums[row] += parts[column, row]
            for k in range(len(left_out)):
                column, worst, better = left_out[k], best[k], np.int32(0)
                if bounds[block] - gaps[column, block] >= worst:
                    continue
                for row in range(size):
                    better |= np.int32(sums[row] - parts[column, row] < worst)
                for row in range(size if better else 0):
                    if sums[row] - parts[column, row] < best[k]:
                        best[k], nearest[q, k] = sums[row] - parts[column, row], block * size + row
            # How far each block could still improve on some cost, brought up to date ever more rarely.
            visits += 1
            if visits & (visits - 1) == 0:
                slack[:] = zero
                for k in range(len(left_out)):
                    column, worst = left_out[k], best[k]
                    for other in range(count):
                        slack[other] = max(slack[other], worst - (bounds[other] - gaps[column, other]))


@njit(cache=True, nogil=True, error_model="numpy")
def fits_another(
    columns: np.ndarray,
    lengths: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    owners: np.ndarray,
    cells: np.ndarray,
    units: np.ndarray,
) -> np.ndarray:
    """Whether each description fits a row of `cells` (columns by rows) that is not of its owner's unit.

    Description d bounds the first `lengths[d]` of `columns[d]`, and is quickest with the narrowest bounds first.
    """
    found, fits = np.zeros(len(lengths), np.bool_), np.empty(_STEP, np.int64)
    for d in range(len(lengths)):
        for start in range(0, len(units), _STEP):
            size, left = min(_STEP, len(units) - start), 0
            for k in range(lengths[d]):
                column = columns[d, k]
                low, high, values, left = lows[d, column], highs[d, column], cells[column, start : start + size], 0
                for row in range(size):
                    fits[row] = (values[row] >= low) & (values[row] <= high) & ((k == 0) | (fits[row] != 0))
                    left += fits[row]
                if not left:
                    break
            for row in range(size if left else 0):
                found[d] |= fits[row] != 0 and units[start + row] != owners[d]
            if found[d]:
                break
    return found
