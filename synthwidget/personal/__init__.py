"""Tell values that point to a person (names, addresses, e-mail, phone and account numbers) from ordinary labels."""

from synthwidget.personal.columns import (
    Certainty,
    certainty_of_texts,
    holds_personal_numbers,
    holds_personal_texts,
    is_personal,
)
from synthwidget.personal.fillers import FILLER, is_filler
from synthwidget.personal.headers import OF_THINGS, Topic, topic_of

__all__ = [
    "FILLER",
    "OF_THINGS",
    "Certainty",
    "Topic",
    "certainty_of_texts",
    "holds_personal_numbers",
    "holds_personal_texts",
    "is_filler",
    "is_personal",
    "topic_of",
]
