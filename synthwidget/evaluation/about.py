"""The record of what was compared, and how: what someone signs when they release a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

from synthwidget.cache import Cache
from synthwidget.io.indexes import content_levels
from synthwidget.io.sources import file_name, is_lazy, load_table
from synthwidget.stats.result import COPIES_ON_WRITE
from synthwidget.tables.digest import digest
from synthwidget.tables.preparation import Prepared


class Source:
    """A table as it was given. Its frame is kept until the digest is first asked for."""

    def __init__(self, table: Any, key: str) -> None:
        self.file = file_name(table)
        frame = load_table(table, key)
        # The caller may go on to change a frame of their own.
        self.frame = frame.copy() if is_lazy(frame) else frame.copy(deep=not (COPIES_ON_WRITE or self.file))
        self.columns = len(content_levels(frame)) + len(frame.columns)
        self._digest: str | None = None
        self._cache = Cache()

    def sha256(self, lengths: Sequence[int]) -> str:
        def compute() -> str:
            # It is kept here too, since a cache is not pickled.
            if self._digest is None:
                self._digest, self.frame = digest(self.frame, lengths), None
            return self._digest

        return self._cache("sha256", compute)


@dataclass(frozen=True)
class Entry:
    """One table of a comparison. Only a ranking gives tables a `name`."""

    role: str
    name: str | None
    source: Source = field(repr=False)
    # The rows in each partition.
    lengths: Sequence[int]

    def to_dict(self) -> dict[str, Any]:
        source = self.source
        shape = {"rows": sum(self.lengths), "columns": source.columns}
        return {
            "role": self.role,
            "name": self.name,
            "file": source.file,
            **shape,
            "sha256": source.sha256(self.lengths),
        }


@dataclass(frozen=True)
class About:
    """`options` are the other arguments of `compare` as they were given. They are shared, so none may hold a value."""

    tables: tuple[Entry, ...]
    seed: int
    options: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        sources: Mapping[str, Source],
        prepared: Prepared,
        synthetic: str,
        name: str | None,
        seed: int,
        options: Mapping[str, Any],
    ) -> "About":
        """The record of the prepared table `synthetic`, beside the real ones."""
        keys = {"original": "original", "synthetic": synthetic, "holdout": "holdout"}
        tables = tuple(
            Entry(role, name if role == "synthetic" else None, sources[key], prepared.lengths[key])
            for role, key in keys.items()
            if key in sources
        )
        return cls(tables, int(seed), {option: _as_given(value) for option, value in options.items()})

    @classmethod
    def joined(cls, records: Sequence["About"]) -> "About":
        """One record for the comparisons of a ranking, which differ only in their synthetic table."""
        original, _, *holdout = records[0].tables
        return cls((original, *(each.tables[1] for each in records), *holdout), records[0].seed, records[0].options)

    def to_dict(self) -> dict[str, Any]:
        tables = [entry.to_dict() for entry in self.tables]
        return {"version": _version(), "seed": self.seed, "options": self.options, "tables": tables}


def _as_given(value: Any) -> Any:
    """A copy of an option. An empty one is the same as none."""
    if isinstance(value, Mapping):
        return dict(value) or None
    if isinstance(value, str | tuple) or not hasattr(value, "__len__"):
        return value
    return (sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)) or None


def _version() -> str:
    try:
        return metadata.version("synthwidget")
    except metadata.PackageNotFoundError:
        return "unknown"
