"""Fixed sentences speak of rows. Where each row stands for a history, they are reworded to say so."""

import re

from synthwidget.tables import Schema

_OF_HISTORIES = {"row": "history", "rows": "histories", "Row": "History", "Rows": "Histories"}


def reworded(text: str, schema: Schema) -> str:
    """A column's name stays as it is, even one such as "number of rows"."""
    if not schema.summarised:
        return text
    names = [re.escape(str(name)) for name in schema.names if "row" in str(name).lower()]
    return re.sub("|".join([*names, r"\b[Rr]ows?\b"]), lambda match: _OF_HISTORIES.get(match[0], match[0]), text)
