"""Read named levels of a frame's index as columns, since panels often keep their key and their time there."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from synthwidget.io.sources import is_lazy, match_columns


@dataclass(frozen=True)
class Levels:
    """The frames with some index levels as columns, and which those are in each."""

    frames: dict[str, Any]
    moved: dict[str, dict[Hashable, Hashable]]
    # The original's levels that count only if they turn out to be the entity or its order.
    on_trial: list[Hashable]

    def notes(self, used: Collection[Hashable]) -> list[str]:
        return [
            f"{level!r} is in the {table} table's index, and counts as a column."
            for table, levels in self.moved.items()
            for name, level in levels.items()
            if name in used
        ]


def read_levels(frames: Mapping[str, Any], entity: Any, order: Any) -> Levels:
    """A level counts if an option names it or another table has it as a column. Others may be tried in a guess."""
    original = frames["original"]
    levels = _levels(original)
    asked = {str(option) for option in (entity, order) if option is not None and option is not False}
    elsewhere = {name for frame in frames.values() for name in match_columns(levels, _unmatched(frame, original))}
    certain = [level for level in levels if str(level) in asked or level in elsewhere]
    guessing = entity is None or (entity is not False and order is None)
    on_trial = [level for level in levels if guessing and level not in certain and _may_group(original)]
    wanted = [*certain, *on_trial, *original.columns]
    moved = {}
    for table, frame in frames.items():
        found = match_columns(wanted, list(frame.columns)) if (own := _levels(frame)) else {}
        moved[table] = match_columns([name for name in wanted if name not in found], own) if own else {}
    return Levels(
        {table: _with_columns(frame, list(moved[table].values())) for table, frame in frames.items()}, moved, on_trial
    )


def with_named_levels(frame: Any) -> Any:
    """A frame with every named level of its index as a column, ahead of the others."""
    return _with_columns(frame, _levels(frame))


def content_levels(frame: Any) -> dict[int, Hashable]:
    """The name of each level of the index that is more than row numbers, by its place. An unnamed one gets ""."""
    index = _index(frame)
    dtypes = index.dtypes if isinstance(index, pd.MultiIndex) else [index.dtype]
    return {
        place: "" if name is None else name
        for place, (name, dtype) in enumerate(zip(index.names, dtypes, strict=True))
        if name is not None or dtype.kind not in "iu"
    }


def _index(frame: Any) -> pd.Index:
    """A frame's index. Of a Dask frame, an empty one like it."""
    if is_lazy(frame):
        from dask.dataframe.dispatch import make_meta

        frame = make_meta(frame)
    return frame.index


def _unmatched(frame: Any, original: Any) -> list[Hashable]:
    return [name for name in frame.columns if name not in original.columns]


def _levels(frame: Any) -> list[Hashable]:
    """The index's names, except any that a column or another level has too."""
    names = [name for name in _index(frame).names if name is not None]
    texts = [str(name) for name in (*names, *frame.columns)] if names else []
    return [name for name in names if texts.count(str(name)) == 1]


def _may_group(frame: Any) -> bool:
    """Whether an index may repeat or holds times, unlike labels of single rows. On Dask, the guess finds out."""
    if is_lazy(frame) or frame.index.nlevels > 1:
        return True
    return isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex) or not frame.index.is_unique


def _with_columns(frame: Any, levels: list[Hashable]) -> Any:
    if not levels:
        return frame
    return frame.map_partitions(partial(_moved, levels)) if is_lazy(frame) else _moved(levels, frame)


def _moved(levels: list[Hashable], frame: pd.DataFrame) -> pd.DataFrame:
    """Unlike `reset_index`, this keeps a level's name where the columns have several levels."""
    columns = [frame.index.get_level_values(level).to_frame(False) for level in levels]
    result = pd.concat([*columns, frame.reset_index(drop=True)], axis=1)
    result.attrs = frame.attrs
    return result
