"""Judge a synthetic table against the real one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from synthwidget.errors import DisclosureWarning, InputError, RuleWarning

if TYPE_CHECKING:
    from synthwidget.ranking import Ranking, rank
    from synthwidget.report import Report, compare
    from synthwidget.synthesis import Synthesizer
    from synthwidget.tables.digest import content_hash
    from synthwidget.widget import SynthWidget

__all__ = [
    "DisclosureWarning",
    "InputError",
    "Ranking",
    "Report",
    "RuleWarning",
    "SynthWidget",
    "Synthesizer",
    "compare",
    "content_hash",
    "rank",
]

# Loaded on first use, so that a headless score never pays for Bokeh or anywidget.
_HOMES = {
    "Ranking": "ranking",
    "rank": "ranking",
    "Report": "report",
    "compare": "report",
    "content_hash": "tables.digest",
    "Synthesizer": "synthesis",
    "SynthWidget": "widget",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synthwidget' has no attribute {name!r}")
    return getattr(import_module(f"synthwidget.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
