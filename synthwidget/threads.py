"""Run numpy-bound work on every core."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# The work is partly Python's own, so more threads than this only queue.
CORES = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def in_threads(function: Callable[[Item], Value], items: Iterable[Item], worth_it: bool = True) -> list[Value]:
    """Map over the items, keeping their order. An error or Ctrl-C drops the items not yet begun."""
    items = list(items)
    if not worth_it or len(items) < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(CORES)
    # scikit-learn changes the warning filters and puts them back, which goes wrong when two threads do it at once.
    filters = warnings.catch_warnings() if threading.current_thread() is threading.main_thread() else nullcontext()
    try:
        with filters:
            return list(pool.map(function, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def one_core(api: str = "openmp") -> AbstractContextManager[Any]:
    """Keep scikit-learn, or the "blas", to the calling thread. On small samples their threads mostly wait."""
    return _pools(api).limit(limits=1)


@cache
def _pools(api: str) -> Any:
    import sklearn  # noqa: F401 (loads the OpenMP library that is to be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api=api)
