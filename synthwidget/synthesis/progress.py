"""Tells the user how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

# Work that ends sooner than this, in seconds, shows nothing.
_QUIET = 1.5


@contextmanager
def counting(what: str, total: int, progress: bool | Callable[[str], object]) -> Iterator[Callable[[], None]]:
    """Give a function to call after each column. True shows one line on a terminal or in a notebook."""
    done, started, shown = count(1), time.monotonic(), False
    watched = progress is True and sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)

    def step() -> None:
        nonlocal shown
        text = f"{what}: {min(next(done), total)} of {total} columns"
        if callable(progress):
            progress(text)
        elif watched and time.monotonic() - started > _QUIET:
            shown = True
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

    try:
        yield step
    finally:
        if shown:
            print(f"\r{'':{len(what) + 30}}\r", end="", file=sys.stderr, flush=True)
