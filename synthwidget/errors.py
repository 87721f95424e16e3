"""The one error, and the one warning, that users are meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A table, file or option cannot be used. The message names the cause and the fix."""


class DisclosureWarning(UserWarning):
    """The Synthesizer found no fit whose rows keep the original's people hidden."""


class RuleWarning(UserWarning):
    """A declared rule cannot be checked, or a found one cannot be kept. All else is as it would be without it."""


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or else lists a few."""
    names = {str(each).casefold(): each for each in known}
    nearest = difflib.get_close_matches(str(name).casefold(), names, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {names[nearest[0]]!r}?"
    listed = ", ".join(repr(each) for each in list(names.values())[:8])
    return f"Choose from {listed}{', ...' if len(names) > 8 else '.'}"
