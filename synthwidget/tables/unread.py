"""What a synthetic table holds beside the original's columns, and so outside every test."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from synthwidget.io.indexes import content_levels
from synthwidget.io.sources import is_lazy
from synthwidget.personal import holds_personal_texts
from synthwidget.tables.schema import FEWEST_ROWS

# So many rows show what sort of values a column has.
_ROWS = 200


def unread(frame: Any, extra: list[Hashable]) -> list[Hashable]:
    """The `extra` columns that could hold people's records, and the index if it seems to name people."""
    if not extra and not content_levels(frame):
        return []
    rows = (frame.partitions[0].compute() if is_lazy(frame) else frame).head(_ROWS)
    found = [name for name in extra if _varied(rows[name])]
    levels = (rows.index.get_level_values(k) for k in range(rows.index.nlevels))
    texts = ([each.strip() for each in level.unique() if isinstance(each, str)] for level in levels)
    return found + ["the index"] * any(holds_personal_texts(None, each) for each in texts if each)


def _varied(cells: pd.Series) -> bool:
    """A flag or a row's number gives nobody away."""
    counter = cells.dtype.kind in "iu" and bool((cells.diff().dropna() == 1).all())
    return cells.map(str).nunique() >= min(FEWEST_ROWS, len(cells) / 2) and not counter
