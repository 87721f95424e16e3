"""What a history remembers of each column: running summaries, which are the predictors of its next row.

The same code replays the real histories and follows the drawn ones. A memory is a matrix of summaries x entities,
which `remember` updates in place.
"""

from dataclasses import dataclass

import numpy as np

# A history keeps this many of its latest distinct labels. One that it has forgotten counts as new.
RECENT = 12
# Stands for a missing label, which is remembered like any other. NaN is a place not yet filled.
NO_LABEL = -1.0
# The weight of the newest value in the moving average, which then spans about the last five.
_NEWEST = 1 / 3


@dataclass(frozen=True)
class NumberMemory:
    """Missing values are passed over. The first so many summaries are `predictors`, the most telling first."""

    size = 16
    predictors = 14
    labels = ()

    def start(self, entities: int) -> np.ndarray:
        memory = np.full((self.size, entities), np.nan)
        memory[-4:] = 0
        return memory

    def remember(self, memory: np.ndarray, values: np.ndarray) -> None:
        last, excess, step, pace, changes, fall, rise, mean, lately, drift, low, high = memory[:-4]
        missing, waited, count, rows = memory[-4:]
        present, moved = ~np.isnan(values), values - last
        rows += 1
        count += present
        missing[:], waited[:] = 1 - count / rows, np.where(present, 0, waited + 1)
        _average(mean, values, 1 / count.clip(min=1))
        _average(lately, values, _NEWEST)
        for summary, seen in ((pace, np.abs(moved)), (changes, np.sign(np.abs(moved))), (drift, moved)):
            _average(summary, seen, 1 / (count - 1).clip(min=1))
        low[:], high[:] = np.fmin(low, values), np.fmax(high, values)
        fall[:], rise[:] = np.fmin(fall, moved), np.fmax(rise, moved)
        step[present], last[present] = moved[present], values[present]
        excess[:] = last - mean

    def move(self, memory: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The step from the last value."""
        return values - memory[0]


@dataclass(frozen=True)
class LabelMemory:
    """A move-to-front list of labels, with their counts. The `tallied` labels also get a share each."""

    tallied: tuple[float, ...]
    # The summaries that are labels themselves: the last, the one before it, and the commonest.
    labels = (0, 5, 6)

    @property
    def predictors(self) -> int:
        return 8 + len(self.tallied)

    @property
    def size(self) -> int:
        return self.predictors + 1 + 2 * RECENT

    def start(self, entities: int) -> np.ndarray:
        memory = np.zeros((self.size, entities))
        self.recent(memory)[:] = np.nan
        return memory

    def recent(self, memory: np.ndarray) -> np.ndarray:
        """The distinct labels so far, the latest first."""
        return memory[-2 * RECENT : -RECENT]

    def remember(self, memory: np.ndarray, values: np.ndarray) -> None:
        last, share, run, changes, distinct, before, commonest, share_before = memory[:8]
        rows, recent, counts = memory[self.predictors], self.recent(memory), memory[-RECENT:]
        labels, each = np.nan_to_num(values, nan=NO_LABEL), np.arange(len(values))
        place = self.move(memory, values).astype(int)
        count = np.where(place < RECENT, counts[place % RECENT, each], 0) + 1
        for kept, front in ((recent, labels), (counts, count)):
            kept[1:] = np.where(np.arange(1, RECENT)[:, None] <= place, kept[:-1], kept[1:])
            kept[0] = front
        changes += ((place > 0) * (rows > 0) - changes) / rows.clip(min=1)
        rows += 1
        run[:] = run * (place == 0) + 1
        distinct += place == RECENT
        last[:], before[:], commonest[:] = recent[0], recent[1], recent[counts.argmax(axis=0), each]
        share[:], share_before[:] = counts[:2] / rows
        shares = memory[8 : self.predictors]
        shares += ((np.array(self.tallied)[:, None] == labels) - shares) / rows

    def move(self, memory: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Each label's place among the recent ones, which is 0 for no change and `RECENT` for a new label."""
        found = self.recent(memory) == np.nan_to_num(values, nan=NO_LABEL)
        return np.where(found.any(axis=0), found.argmax(axis=0), RECENT).astype(float)


def _average(mean: np.ndarray, values: np.ndarray, weight: np.ndarray | float) -> None:
    """Move a mean towards the values that are present."""
    mean[:] = np.where(np.isnan(values), mean, np.where(np.isnan(mean), values, mean + (values - mean) * weight))
