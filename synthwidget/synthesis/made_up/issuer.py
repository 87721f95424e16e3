"""Hands out each call's randomness and made-up values, so that no two calls share any, in any thread or process."""

import multiprocessing
import os
import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

from synthwidget.synthesis.made_up.shapes import Shapes

# Real and issued values fill at most a tenth of the room, so that the gaps among made-up ones do not show the real.
_ROOM = 10
# Worker processes cannot see each other's values. In this much room, two million of them are all distinct with
# probability 99.8%.
_WORKERS_ROOM = 1e15


def fingerprints(texts: pd.Series) -> np.ndarray:
    """Hashes that ignore case, marks, leading zeros and an e-mail address's host, as the copy test does."""
    plain = texts.astype("string[pyarrow]").str.lower().str.replace(r"([^@\s])@\S+", r"\1", regex=True)
    plain = plain.str.replace(r"[\s!-/:-@\[-`{-~]", "", regex=True).str.lstrip("0")
    return pd.util.hash_array(plain.to_numpy(dtype=object))


@dataclass(frozen=True, eq=False)
class Stock:
    """One column's distinct real `texts`. Its made-up values avoid the `real` fingerprints, and may be `distinct`.

    If it has the `counts` of real values that repeat, as many made-up ones repeat as often.
    """

    name: Hashable
    texts: pd.Series
    real: np.ndarray
    personal: bool
    distinct: bool
    counts: np.ndarray | None = None

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes.of(self.texts.tolist(), self.personal)

    @cached_property
    def cast(self) -> np.ndarray:
        """A made-up value for each real one, the same in every call."""
        random = np.random.default_rng(crc32(str(self.name).encode()))
        return Issuer(random).values(replace(self, distinct=True, counts=None), len(self.texts), random)


class Issuer:
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._process, self._room = random, os.getpid(), 0.0
        self._issued: dict[Hashable, np.ndarray] = {}
        self._lock = threading.Lock()

    def stream(self) -> np.random.Generator:
        """Random numbers for one call. A copy in a worker process would repeat its siblings, so it is seeded afresh."""
        if os.getpid() != self._process:
            self._lock = threading.Lock()
            self._random, self._process, self._room = np.random.default_rng(), os.getpid(), _WORKERS_ROOM
        with self._lock:
            return self._random.spawn(1)[0]

    def values(self, stock: Stock, rows: int, random: np.random.Generator) -> np.ndarray:
        """So many texts. If the stock's are distinct, none has been issued before."""
        if stock.counts is not None:
            return random.choice(stock.cast, rows, p=stock.counts / stock.counts.sum())
        with self._lock:
            issued, shapes = self._issued.get(stock.name, stock.real[:0]), stock.shapes
            while stock.distinct and shapes.room < max(_ROOM * (len(stock.texts) + len(issued) + rows), self._room):
                shapes = shapes.widened()
            found = np.empty(0, dtype=object)
            while wanted := rows - len(found):
                texts = shapes.draw(2 * wanted + _ROOM, random)
                prints = pd.Series(fingerprints(pd.Series(texts)))
                usable = ~prints.isin(stock.real) & ~(stock.distinct & (prints.isin(issued) | prints.duplicated()))
                chosen = np.flatnonzero(usable)[:wanted]
                found = np.append(found, texts[chosen])
                issued = np.append(issued, prints.to_numpy()[chosen]) if stock.distinct else issued
                # A list of given names may be nearly all real ones.
                shapes = shapes.widened() if usable.mean() < 1 / _ROOM else shapes
            self._issued[stock.name] = issued
        return found

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
        # A saved model goes on where it left off, unless it was sent to a worker.
        self._process = -1 if multiprocessing.parent_process() else os.getpid()
