"""Further columns that are worked out from the table's own, to let the model see what those hide."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
import pandas as pd

from synthwidget.density.data.cycles import Cycle
from synthwidget.rules import Determined, OneOf, Rule
from synthwidget.tables import Schema
from synthwidget.tables.clocks import on_clocks
from synthwidget.tables.facets import Facet, facets_of


@dataclass(frozen=True)
class _LocalPart:
    """A part of a date, by the clocks of its own time zone."""

    facet: Facet
    zone: tzinfo | None

    def __call__(self, seconds: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(seconds), np.nan, self.facet.values(on_clocks(seconds, self.zone)))


@dataclass(frozen=True, eq=False)
class Features:
    """They follow the scored columns: first which flag of each one-hot block is set, then the parts of dates."""

    width: int
    blocks: tuple[OneOf, ...]
    cycles: tuple[Cycle, ...]

    @classmethod
    def of(cls, schema: Schema, rules: Sequence[Rule], zones: Sequence[tzinfo | None]) -> "Features":
        width, blocks = len(schema.columns), tuple(rule for rule in rules if isinstance(rule, OneOf))
        facets = [facet for facet in facets_of(schema) if facet.column.ordered]
        cycles = tuple(
            Cycle(facet.position, width + len(blocks) + i, facet.size, _LocalPart(facet, zones[facet.position]))
            for i, facet in enumerate(facets)
        )
        return cls(width, blocks, cycles)

    def __len__(self) -> int:
        return len(self.blocks) + len(self.cycles)

    def appended(self, values: np.ndarray) -> np.ndarray:
        """The scored columns, and these after them."""
        chosen = []
        for rule in self.blocks:
            flags = values[list(rule.block)] == np.array(rule.on)[:, None]
            chosen.append(np.where(flags.any(axis=0), flags.argmax(axis=0), len(flags)).astype(float))
            chosen[-1][~flags.any(axis=0) & ~rule.applies(values)] = np.nan
        return np.vstack([values, *chosen, *(cycle.part(values[cycle.source]) for cycle in self.cycles)])

    def rules(self, values: np.ndarray) -> list[Rule]:
        """Each flag follows from its block's column. Drawn one by one, the flags would not know that one is set."""
        rules: list[Rule] = []
        for column, rule in enumerate(self.blocks, self.width):
            keys = np.arange(len(rule.block) + 1.0)
            for i, (j, on) in enumerate(zip(rule.block, rule.on, strict=True)):
                off = np.nanmin(values[j, values[j] != on])
                rules.append(Determined((column,), j, None, pd.Index(keys), np.where(keys == i, on, off), 1.0, False))
        return rules
