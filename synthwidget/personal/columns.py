"""Whether a column is personal, from its header and some of its distinct values, and whether one label is."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from synthwidget.personal import lexicon
from synthwidget.personal.contacts import is_address, is_card_number, is_contact, is_personal_number
from synthwidget.personal.handles import could_be_plate, is_login, is_personal_login, is_plate, stem
from synthwidget.personal.headers import OF_THINGS, Topic
from synthwidget.personal.names import Name

# A form that hardly matches by accident needs only a majority. Evidence against the header needs nearly all values.
_MOST, _NEARLY_ALL = 0.5, 0.8
# The lists lack many names, so in a column of people only some have both of their names listed.
_SOME = 0.2
# With fewer values, all of them may be somebody's name by accident.
_SEVERAL = 5
# Under a header for people, so many different words are more than a list of their types would have.
_MANY = 10
# The shortest phone numbers have this many digits.
_FEWEST_DIGITS = 6
_OF_PEOPLE = ("person", "person name", "person key", "login")


class Certainty(IntEnum):
    """How sure it is that a column is personal. Hiding one wrongly costs little, and convicting on it a false alarm."""

    NO = 0
    # Enough to hide the values. Bands, stage names and makes of car get this far.
    MAYBE = 1
    # Enough to call their return copying, however often they repeat.
    SURE = 2


def holds_personal_numbers(topic: Topic | None, numbers: Sequence[str]) -> bool:
    """Whether some distinct whole numbers, as text, are those of phones, cards or people."""
    if topic == "contact":
        return _share(numbers, lambda text: sum(map(str.isdigit, text)) >= _FEWEST_DIGITS) > _MOST
    return topic not in ("quantity", "code") and len(numbers) > 2 and _share(numbers, is_card_number) > _NEARLY_ALL


def holds_personal_texts(topic: Topic | None, texts: Sequence[str]) -> bool:
    """Whether some distinct texts, trimmed and without fillers, may point to people."""
    return certainty_of_texts(topic, texts) > Certainty.NO


def certainty_of_texts(topic: Topic | None, texts: Sequence[str]) -> Certainty:
    """How surely some distinct texts, trimmed and without fillers, point to people."""
    if _have_personal_form(topic, texts):
        return Certainty.SURE
    if topic in ("person", "person name", "address", "contact") and len(texts) >= 2 * _MANY:
        # An owner may be a council, and an agent a channel of sale.
        phrases = topic in ("person", "person name") and _share(texts, _is_phrase) > _MOST
        return Certainty.MAYBE if phrases else Certainty.SURE
    shaped = [name for text in texts if (name := Name.of(text))]
    names = list({name.words: name for name in shaped}.values())
    if len(shaped) <= _MOST * len(texts) or not _are_people(topic, names):
        return Certainty.NO
    sure = topic in _OF_PEOPLE or _are_plainly_people(texts, shaped)
    return Certainty.SURE if sure else Certainty.MAYBE


def _is_phrase(text: str) -> bool:
    """Whether a text starts or ends with an everyday word, has others, and has no given name or number."""
    words = lexicon.plain(text).replace("_", " ").split()
    if len(words) < 2 or any(map(str.isdigit, text)) or ((name := Name.of(text)) and name.given):
        return False
    return not lexicon.common_words().isdisjoint((words[0], words[-1]))


def _are_plainly_people(texts: Sequence[str], names: list[Name]) -> bool:
    """Whether the values need no help from a header. Those without a name's shape count against it."""
    if sum(name.full for name in names) > _MOST * len(texts):
        return True
    if sum(name.listed for name in names) > _NEARLY_ALL * len(texts):
        return True
    # The lists lack many names. But a roster has one form throughout, unlike a list of acts, and its names start in
    # many ways, unlike a make's models.
    proper = [name for name in names if len(name.words) > 1 and not name.describes]
    capitals = _share(texts, lambda text: text[0].isupper() and text.split()[-1][0].isupper()) > _NEARLY_ALL
    varied = len({name.words[0] for name in proper}) > _MOST * len(proper)
    given = _share(proper, lambda name: name.given) > _MOST
    return len(proper) > _NEARLY_ALL * len(texts) and varied and (capitals or given)


def _have_personal_form(topic: Topic | None, texts: Sequence[str]) -> bool:
    """Whether texts are written as contacts, personal numbers, logins, plates or street addresses are."""
    if _share(texts, is_contact) > _MOST or holds_personal_numbers(topic, texts):
        return True
    if topic not in OF_THINGS and _share(texts, is_personal_number) > _MOST:
        return True
    if _are_logins(topic, texts) or _are_plates(topic, texts):
        return True
    if topic == "address" and _share(texts, lambda text: " " in text and any(map(str.isdigit, text))) > _MOST:
        return True
    numbered = [text for text in texts if " " in text and any(map(str.isdigit, text))]
    needed = _NEARLY_ALL if topic in ("thing", "attribute") else _MOST
    return len(numbered) > _MOST * len(texts) and _share(numbered, is_address) > needed


def _are_logins(topic: Topic | None, texts: Sequence[str]) -> bool:
    if topic == "login" and len(texts) >= 2 * _MANY and _share(texts, lambda text: " " not in text) > _NEARLY_ALL:
        return True
    if topic in ("thing", "attribute", "code", "quantity") or _share(texts, is_login) <= _MOST:
        return False
    if topic in ("login", "person name") or (topic in ("person", "person key") and _vary(texts)):
        return True
    return len(texts) >= _SEVERAL and _share(texts, is_personal_login) > _MOST


def _are_plates(topic: Topic | None, texts: Sequence[str]) -> bool:
    if topic in ("thing", "attribute", "code", "quantity"):
        return False
    # A laboratory numbers its plates too, but under one prefix.
    if topic in ("plate", "contact") and _vary(texts) and _share(texts, could_be_plate) > _MOST:
        return True
    return (topic == "plate" or len(texts) >= _SEVERAL) and _share(texts, is_plate) > _NEARLY_ALL


def _vary(texts: Sequence[str]) -> bool:
    """Whether texts differ in their letters, and are not one word with a number."""
    return len(set(map(stem, texts))) > _MOST * len(texts)


def _are_people(topic: Topic | None, names: list[Name]) -> bool:
    single = _share(names, lambda name: name.single) > _MOST
    if topic in ("thing", "attribute", "code", "quantity"):
        found = not single and len(names) >= _SEVERAL and _share(names, lambda name: name.full) > _NEARLY_ALL
    elif topic in _OF_PEOPLE:
        # The header speaks for names that are in no list.
        enough = not single or len(names) >= _MANY or topic == "person name"
        if enough and _share(names, lambda name: name.ordinary) < _SOME:
            return True
        return _share(names, lambda name: name.listed) >= _MOST and _share(names, lambda name: name.place) < 1
    else:
        # A bare "name" may be a product's too.
        found = topic == "name" and _share(names, lambda name: len(name.words) == 2 and not name.describes) > _MOST
        found = found or _are_listed(names, single)
    # Many places bear a person's name, but in a column of people most names are no place's.
    return found and _share(names, lambda name: name.place) <= _MOST


def _are_listed(names: list[Name], single: bool) -> bool:
    full, given = _share(names, lambda name: name.full), _share(names, lambda name: name.given)
    if full > _MOST or not single:
        return full > _MOST or (full >= _SOME and (given > _MOST or full * len(names) >= _MANY))
    if len(names) < _SEVERAL:
        return len(names) > 1 and given > _NEARLY_ALL
    # Makes and towns are often surnames, so those take more than given names do.
    return given > _MOST or _share(names, lambda name: name.listed) > _NEARLY_ALL


def is_personal(text: str, among_things: bool = False) -> bool:
    """Whether one label points to a person. Among products, firms or places, a name or a code is theirs."""
    text = text.strip()
    if is_contact(text):
        return True
    if among_things:
        return False
    if any(map(str.isdigit, text)):
        return is_personal_number(text) or is_card_number(text) or is_address(text)
    name = Name.of(text)
    return bool(name and len(name.words) + name.styled > 1 and name.full and not name.place)


def _share(values: Sequence[Any], holds: Callable[[Any], object]) -> float:
    return sum(bool(holds(value)) for value in values) / max(len(values), 1)
