"""Tests of whether two rows of counts could have been dealt from one pile, and the error budget they share."""

from dataclasses import dataclass

import numpy as np
from scipy import special

# The most that each family of tests may add to the probability that an honest sample gets any finding.
COLUMN_ALARM = 0.008
RELATION_ALARM = 0.005
SUBGROUP_ALARM = 0.006
DETECTION_ALARM = 0.002


@dataclass(frozen=True)
class Evidence:
    """Likelihood-ratio statistics and their degrees of freedom, as arrays of one shape."""

    statistic: np.ndarray
    freedom: np.ndarray

    @property
    def p(self) -> np.ndarray:
        return special.chdtrc(self.freedom, np.maximum(self.statistic, 0))

    @property
    def size(self) -> np.ndarray:
        """What chance does not explain: minus twice the log of Chernoff's bound on p, which never underflows."""
        ratio = np.maximum(self.statistic / self.freedom, 1)
        return self.freedom * (ratio - 1 - np.log(ratio))

    def __getitem__(self, index: int) -> "Evidence":
        return Evidence(self.statistic[index], self.freedom[index])

    def summed(self) -> "Evidence":
        return Evidence(self.statistic.sum(), self.freedom.sum())

    def stronger(self, other: "Evidence") -> "Evidence":
        mine = self.size >= other.size
        return Evidence(np.where(mine, self.statistic, other.statistic), np.where(mine, self.freedom, other.freedom))


def xlogx(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1.0))


def freedom_of(pooled: np.ndarray, smaller_share: np.ndarray | float) -> np.ndarray:
    """Each cell's degrees of freedom. A thin cell adds up to 1.4 to the statistic's mean, so it is charged that."""
    return (pooled > 0) * (1 + 0.4 * (pooled * smaller_share < 4))


def homogeneity(real: np.ndarray, made: np.ndarray) -> Evidence:
    """The G-test along the last axis."""
    pooled, real_rows, made_rows = real + made, real.sum(axis=-1), made.sum(axis=-1)
    rows = real_rows + made_rows
    cells = (xlogx(real) + xlogx(made) - xlogx(pooled)).sum(axis=-1)
    statistic = 2 * (cells - xlogx(real_rows) - xlogx(made_rows) + xlogx(rows))
    smaller = np.minimum(real_rows, made_rows) / np.maximum(rows, 1)
    return Evidence(statistic, np.maximum(freedom_of(pooled, smaller[..., None]).sum(axis=-1) - 1, 1))


def proportions(real: np.ndarray, real_rows: np.ndarray, made: np.ndarray, made_rows: np.ndarray) -> Evidence:
    """The G-test of `real` in `real_rows` against `made` in `made_rows`."""
    return homogeneity(np.stack([real, real_rows - real], axis=-1), np.stack([made, made_rows - made], axis=-1))


def shift(real: np.ndarray, made: np.ndarray) -> Evidence:
    """The rank-sum test along the last axis, whose levels are in order. It sees a shift sooner than a G-test."""
    pooled, real_rows, made_rows = real + made, real.sum(axis=-1), made.sum(axis=-1)
    rows = np.maximum(real_rows + made_rows, 2.0)
    ranks = pooled.cumsum(axis=-1) - pooled / 2 - rows[..., None] / 2
    variance = (pooled * ranks**2).sum(axis=-1) * (real_rows / rows) * (made_rows / (rows - 1))
    statistic = (made * ranks).sum(axis=-1) ** 2 / np.maximum(variance, 1e-9)
    # With heavy ties the normal tail is too thin; a part of the G statistic can never exceed the whole.
    return Evidence(np.minimum(statistic, homogeneity(real, made).statistic), np.ones_like(statistic))


def one_sided_labels(pooled: np.ndarray, found: int, share: float) -> float:
    """A bound on the probability that so many rows carry labels that only their table has.

    `share` is that table's part of all rows, so a label with t rows falls wholly to it with probability share**t.
    """
    sizes, labels = np.unique(pooled[pooled > 0], return_counts=True)
    tilts = np.geomspace(1e-3, 30, 40)[:, None]
    log_whole = sizes * np.log(share)
    growth = np.logaddexp(np.log(-np.expm1(log_whole)), log_whole + tilts * sizes) @ labels
    return float(np.exp(min((growth - tilts[:, 0] * found).min(), 0)))


def moved_share(gaps: np.ndarray, pooled: np.ndarray, real_rows: int, made_rows: int) -> float:
    """The share of rows that must change cell to close these gaps in shares, less what chance gives."""
    shares = pooled / max(pooled.sum(), 1)
    noise = np.sqrt(2 / np.pi * shares * (1 - shares) * (1 / real_rows + 1 / made_rows))
    return float((np.abs(gaps) - noise).sum() / 2)
