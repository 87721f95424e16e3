"""How a column's values are written, as templates whose slots are filled at random. The words are Faker's."""

import math
import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from synthwidget.personal import is_filler, lexicon
from synthwidget.tables.schema import MIN_CELL_COUNT

# A slot is the name of a pool, or a literal text after this mark.
Template = tuple[str, ...]
_LITERAL = "="

# Enough to meet a way of writing that one value in a hundred has.
_EXAMPLES = 300
# Long free text is cut here, which bounds the time.
_MOST_TOKENS = 80
# A word or number in this share of the distinct values is part of the format, as in "INV-2041", and is nobody's own.
_STOCK_SHARE = 0.3
_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)
_HEX = re.compile(r"(?=.*\d)(?=.*[a-fA-F])[0-9a-fA-F{}:-]{8,}")
_IP = re.compile(r"\d{1,3}(\.\d{1,3}){3}")
_HOST = re.compile(r"(?:(?<=\S@)|(?<=://))[\w.-]+\.\w+")
# Reserved by RFC 2606, so that a made-up address reaches nobody.
_RESERVED_HOST = "example.com"
_CHARACTERS: dict[str, Sequence[str]] = {
    "digit": string.digits,
    # No 0, which a number would lose, and no 9, so that 19 digits fit an int64 and 16 a float.
    "first digit": "12345678",
    "letter": string.ascii_lowercase,
    "hex": "0123456789abcdef",
    "octet": tuple(map(str, range(1, 224))),
}
_CASES = {"lower": str.lower, "upper": str.upper, "title": str.title}


@dataclass(frozen=True, eq=False)
class Shapes:
    """A column's templates, and how many of its values have each."""

    templates: Counter[Template]

    @classmethod
    def of(cls, texts: Sequence[str], personal: bool) -> "Shapes":
        """From distinct real values. A `personal` column's words become names, and any other's everyday words."""
        texts = texts[:: len(texts) // _EXAMPLES + 1]
        texts = [text.strip() for text in texts if not is_filler(text)] or ["1"]
        tokens = Counter(token for text in texts for token in set(_TOKEN.findall(text)))
        stock = {token for token, count in tokens.items() if count >= max(MIN_CELL_COUNT, _STOCK_SHARE * len(texts))}
        if np.mean([bool(_IP.fullmatch(text)) for text in texts]) > 0.5:
            return cls(Counter([("octet", *(_LITERAL + ".", "octet") * 3)]))
        # The letters of an account's country are no hexadecimal digits.
        if np.mean([bool(_HEX.fullmatch(text)) for text in texts]) > 0.5 and not any(
            map(str.isalpha, _starts(texts, stock))
        ):
            return cls(Counter(map(_hexadecimal, texts)))
        # Lone words are given names if most are, and otherwise family names.
        given = personal and np.mean([lexicon.plain(text) in lexicon.given_names() for text in texts]) > 0.5
        padded = any(len(token) > 1 and token[0] == "0" for token in tokens)
        return cls(Counter(_template(text, stock, personal, bool(given), padded) for text in texts))

    def widened(self) -> "Shapes":
        """With a digit or a word more, and so ten times the room at least."""
        wider: Counter[Template] = Counter()
        for template, count in self.templates.items():
            wider[_widened(template)] += count
        return Shapes(wider)

    @property
    def room(self) -> float:
        """One over the chance that two draws are the same."""
        total = self.templates.total()
        collision = sum(
            (count / total) ** 2 * math.prod(1 / len(_pool(slot)) for slot in template)
            for template, count in self.templates.items()
        )
        return 1 / max(collision, 1e-300)

    def draw(self, rows: int, random: np.random.Generator) -> np.ndarray:
        counts = np.array(list(self.templates.values()))
        texts: list[str] = []
        for template, size in zip(self.templates, random.multinomial(rows, counts / counts.sum()), strict=True):
            texts += map("".join, zip(*(random.choice(_pool(slot), size).tolist() for slot in template), strict=True))
        return random.permutation(np.array(texts, dtype=object))


def _starts(texts: Sequence[str], stock: set[str]) -> set[str]:
    """The stock token that all values start with, if there is one."""
    firsts = {_TOKEN.findall(text)[0] for text in texts if text}
    return firsts & stock if len(firsts) == 1 else set()


def _hexadecimal(text: str) -> Template:
    case = "upper" if text.isupper() else "lower"
    return tuple(f"hex:{case}" if each.isalnum() else _LITERAL + each for each in text[:_MOST_TOKENS])


def _template(text: str, stock: set[str], personal: bool, given: bool, padded: bool) -> Template:
    before, *after = _HOST.split(text, maxsplit=1)
    tokens = _TOKEN.findall(before)[:_MOST_TOKENS]
    # "Ann Lee", "Lee, Ann" and "ann.lee@" have a given name. A street has none.
    words = [i for i, token in enumerate(tokens) if len(token) > 2 and token.isalpha() and token not in stock]
    street = " " in before and any(map(str.isdigit, before))
    first = words[-1 if "," in before else 0] if words and not street and (given or len(words) > 1) else None
    # In a code such as "ABC123" or "JFK", capitals are letters and not a word.
    coded = not after and " " not in text and (any(map(str.isdigit, text)) or (text.isupper() and not personal))
    slots: list[str] = []
    for i, token in enumerate(tokens):
        case = "upper" if token.isupper() else "lower" if token.islower() else "title"
        if token in stock or not token.isalnum() or (personal and street and _is_street_word(token)):
            slots.append(_LITERAL + token)
        elif token.isdigit():
            slots += ["digit" if padded else "first digit", *["digit"] * (min(len(token), _MOST_TOKENS) - 1)]
        elif i in words and not (coded and (not personal or case == "upper")):
            slots.append(f"{'word' if not personal else 'given' if i == first else 'family'}:{case}")
        else:
            slots += [f"letter:{'upper' if each.isupper() else 'lower'}" for each in token[:_MOST_TOKENS]]
    if after:
        slots += [_LITERAL + _RESERVED_HOST, *_template(after[0], stock, False, False, padded)]
    return tuple(slots)


def _is_street_word(token: str) -> bool:
    """Many of Faker's street words are names too, so only the everyday and the short ones are kept."""
    word = lexicon.plain(token)
    return word in lexicon.street_words() and word not in lexicon.family_names() | lexicon.given_names()


def _widened(template: Template) -> Template:
    if digits := [i for i, slot in enumerate(template) if slot.endswith("digit") or slot.startswith("hex")]:
        return *template[: digits[-1] + 1], "digit", *template[digits[-1] + 1 :]
    if _LITERAL + "@" in template[1:]:
        place = template.index(_LITERAL + "@", 1)
        return *template[:place], "digit", *template[place:]
    last = next((slot for slot in reversed(template) if not slot.startswith(_LITERAL)), "digit")
    return (*template, last) if last.startswith(("letter", "digit")) else (*template, _LITERAL + "-", last)


@cache
def _pool(slot: str) -> np.ndarray:
    if slot.startswith(_LITERAL):
        return np.array([slot[1:]], dtype=object)
    name, _, case = slot.partition(":")
    if name in _CHARACTERS:
        entries = list(_CHARACTERS[name])
    else:
        from faker.providers.lorem.en_US import Provider as English
        from faker.providers.person.en_US import Provider as People

        lists = {"given": People.first_names, "family": People.last_names, "word": English.word_list}
        entries = [word for word in lists[name] if len(word) > 2 and not is_filler(word)]
    return np.array(sorted(set(map(_CASES.get(case, str), entries))), dtype=object)
