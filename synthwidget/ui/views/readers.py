"""Whoever is sent a file has neither Python nor the tables, so advice on options and attributes is kept from them."""

import re
from typing import Any

# The fields of payloads that hold the core's own sentences. Labels, rules and findings are in none of them.
_PROSE = {"notes", "note", "left_out", "reason", "sentence", "caveats", "help", "problems"}
_CODE = re.compile(
    r"\b(holdout|kinds|entity|order|target|analysis|sensitive|known|rules)=(?!=)|\bcompare\(\)|\breport\.\w+\.\w"
)
_ASIDES = re.compile(r"; the error is in [^;]*\.failure|, and pass them as holdout= or --holdout")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")


def without_advice(text: str) -> str:
    """The first sentence says what happened, and always stays."""
    first, *rest = _SENTENCE_END.split(_ASIDES.sub("", text))
    return " ".join([first, *(each for each in rest if not _CODE.search(each))])


def for_readers(payload: Any, prose: bool = False) -> Any:
    """A payload with no advice in its sentences."""
    if isinstance(payload, dict):
        return {key: for_readers(each, key in _PROSE) for key, each in payload.items()}
    if isinstance(payload, list | tuple) and payload and (prose or isinstance(payload[0], dict)):
        return [for_readers(each, prose) for each in payload]
    return without_advice(payload) if prose and isinstance(payload, str) else payload
