"""The search for the row that shares the rarest values with each query, by inverted lists, compiled with numba."""

import numpy as np

from synthwidget.compiled import njit


@njit(cache=True, nogil=True, error_model="numpy")
def best_candidates(
    queries: np.ndarray,
    bits: np.ndarray,
    scanned: np.ndarray,
    skip: np.ndarray,
    cells: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    least: float,
    lists: np.ndarray,
    sums: np.ndarray,
    scores: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill in each query's best row, and its sum of `bits` over the columns that are equal.

    `queries` and `cells` hold numbered values, as rows by columns. Value v's rows are put in `lists` from `starts[v]`,
    if there is room for any. A row is a candidate once the `scanned` values give it `least` bits, unless its label is
    the query's `skip`.
    """
    ends = starts.copy()
    for row in range(len(cells)):
        for column in range(cells.shape[1]):
            value = cells[row, column]
            if value >= 0 and starts[value] < starts[value + 1]:
                lists[ends[value]] = row
                ends[value] += 1
    for q in range(len(queries)):
        for column in range(cells.shape[1]):
            if scanned[q, column]:
                value, weight = queries[q, column], bits[q, column]
                for place in range(starts[value], ends[value]):
                    sums[lists[place]] += weight
        for column in range(cells.shape[1]):
            if scanned[q, column]:
                value = queries[q, column]
                for place in range(starts[value], ends[value]):
                    row = lists[place]
                    if sums[row] >= least and labels[row] != skip[q]:
                        score = 0
                        for other in range(cells.shape[1]):
                            score += bits[q, other] * (cells[row, other] == queries[q, other])
                        if score > scores[q] or (score == scores[q] and row < found[q]):
                            scores[q], found[q] = score, row
                    sums[row] = 0
