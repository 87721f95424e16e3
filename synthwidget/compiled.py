"""Compile with numba, whether or not there is a place for its cache."""

from collections.abc import Callable
from typing import Any

import numba


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As `numba.njit`. Where neither the install nor the home folder can be written, each process compiles anew."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(**options)(function)  # noqa: TID251
        except RuntimeError:
            return numba.njit(**{**options, "cache": False})(function)  # noqa: TID251

    return decorate
