"""The user's own rules: expressions, and functions of a frame."""

import ast
import keyword
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

import numpy as np
import pandas as pd

from synthwidget.errors import InputError, suggestion
from synthwidget.rules.expression import TOKEN, Evaluation, RuleError, names_in, parse, truth
from synthwidget.rules.rule import HIDDEN, Field, Rule, Values

# Shorter numbers, such as a length or a bound, point to nobody.
_PERSONAL_NUMBER = 100


class Decoded(Protocol):
    """`Values` that can also give their rows as users know them, which declared rules need."""

    def series(self, j: int) -> pd.Series: ...
    def frame(self) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Unchecked:
    """A declared rule that cannot be checked. `public` is its text for sharing, and `why` is safe to share too."""

    public: str
    why: str

    @property
    def message(self) -> str:
        return f'The rule "{self.public}" was not checked: {self.why}'


@dataclass(frozen=True, eq=False)
class Declared(Rule):
    """`given` is the rule as the user gave it, and `public` its text without any value that may not be shared."""

    kind = "declared"
    given: Any = field(repr=False)
    public: str
    positions: tuple[int, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return self.positions

    @abstractmethod
    def answers(self, rows: Decoded) -> pd.Series:
        """Whether each row keeps it. A missing answer breaks nothing."""

    def applies(self, values: Values) -> np.ndarray:
        return self.answers(cast(Decoded, values)).notna().to_numpy()

    def violations(self, values: Values) -> np.ndarray:
        return ~self.answers(cast(Decoded, values)).to_numpy(dtype=bool, na_value=True)

    def text(self, fields: Sequence[Field]) -> str:
        return self.public


@dataclass(frozen=True, eq=False)
class Expression(Declared):
    tree: ast.expr = field(repr=False)
    steps: Mapping[str, float] = field(repr=False)

    @property
    def derives(self) -> int | None:
        equation = self._equation
        return None if equation is None else self.positions[names_in(self.tree).index(equation[0])]

    @property
    def _equation(self) -> tuple[str, ast.expr] | None:
        """The column of numbers that stands alone on one side of ==, and the other side."""
        match self.tree:
            case ast.Compare(left, [ast.Eq()], [right]):
                for own, other in ((left, right), (right, left)):
                    if isinstance(own, ast.Name) and own.id in self.steps and own.id not in names_in(other):
                        return own.id, other
        return None

    def derive(self, values: Values) -> np.ndarray:
        if self._equation is None:
            return super().derive(values)
        (name, other), rows = self._equation, cast(Decoded, values)
        found = pd.Series(self._evaluate(other, rows), rows.series(self.positions[0]).index).astype(float).to_numpy()
        return found.round(round(-np.log10(self.steps[name]))) if self.steps[name] else found

    def answers(self, rows: Decoded) -> pd.Series:
        return truth(self._evaluate(self.tree, rows))

    def _evaluate(self, node: ast.expr, rows: Decoded) -> Any:
        columns = {name: rows.series(j) for name, j in zip(names_in(self.tree), self.positions, strict=True)}
        try:
            with np.errstate(all="ignore"):
                return Evaluation(columns, self.steps)(node)
        except RuleError:
            raise
        except (TypeError, ValueError, AttributeError, OverflowError, re.error) as error:
            raise RuleError("it does not suit its columns' kinds, as when a date is compared with a number.") from error


@dataclass(frozen=True, eq=False)
class Function(Declared):
    def answers(self, rows: Decoded) -> pd.Series:
        return _called(self.given, rows.frame())


def _called(function: Callable[[pd.DataFrame], Any], frame: pd.DataFrame) -> pd.Series:
    try:
        answer = function(frame.copy())
    except Exception as error:
        # An error's text may quote a value.
        raise RuleError(f"it failed with {type(error).__name__}. Call it on the original to see why.") from error
    if isinstance(answer, pd.Series) and len(answer) == len(frame) and answer.index.is_unique:
        answer = answer.reindex(frame.index)
    if np.shape(answer) != (len(frame),):
        raise RuleError("it must return one True or False for each row, as in lambda t: t.start <= t.end.")
    return truth(pd.Series(answer))


def declare(
    rules: Any, fields: Sequence[Field], step: Callable[[int], float], trial: Callable[[], pd.DataFrame]
) -> tuple[Declared | Unchecked, ...]:
    """The user's `rules=`. `step` gives the original's rounding of a column, and `trial` a few of its rows."""
    given = [] if rules is None else [rules] if isinstance(rules, str) or callable(rules) else rules
    if isinstance(given, Iterable) and not isinstance(given, Mapping | bytes | pd.DataFrame):
        given = sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)
        if all(isinstance(each, str) or callable(each) for each in given):
            return tuple(
                _expression(each, fields, step) if isinstance(each, str) else _function(each, place, fields, trial())
                for place, each in enumerate(given, 1)
            )
    raise InputError('rules= takes a list of expressions or functions, as in rules=["start <= end"].')


def _expression(text: str, fields: Sequence[Field], step: Callable[[int], float]) -> Expression | Unchecked:
    places = {each.name: j for j, each in enumerate(fields)}
    try:
        tree = parse(text)
        if not (names := names_in(tree)):
            raise RuleError("it names no column. Put `backticks` round a name that is a number.")
        if unknown := next((name for name in names if name not in places), None):
            shown = _public(f"`{unknown}`", fields, False, text).strip("`")
            raise RuleError(f"there is no column {shown!r} in both tables. {suggestion(unknown, places)}")
    except RuleError as error:
        return Unchecked(_public(text, fields, False), str(error))
    positions = tuple(places[name] for name in names)
    steps = {fields[j].name: step(j) for j in positions if fields[j].kind == "numeric" and not fields[j].unit}
    return Expression(text, _public(text, fields, True), positions, tree, steps)


def _function(function: Callable, place: int, fields: Sequence[Field], trial: pd.DataFrame) -> Function | Unchecked:
    name = getattr(function, "__name__", "")
    public = f"{name}()" if name.isidentifier() else f"function {place}"

    def fails(frame: pd.DataFrame) -> str | None:
        try:
            _called(function, frame)
        except RuleError as error:
            return str(error)
        return None

    if why := fails(trial):
        return Unchecked(public, why)
    # Its columns are those that it cannot do without.
    needed = {str(name) for name in trial.columns if fails(trial.drop(columns=[name]))}
    return Function(function, public, tuple(j for j, each in enumerate(fields) if each.name in needed))


def _public(text: str, fields: Sequence[Field], understood: bool, rule: str | None = None) -> str:
    """Some text of a `rule` without the rare or personal values of its columns.

    In a rule that was not `understood`, any text or long number could be such a value.
    """
    known = {each.name: each for each in fields}
    named = [known[name] for token in TOKEN.finditer(rule or text) if (name := token["quoted"] or token[0]) in known]
    personal = any(each.personal for each in named)

    def secret(token: re.Match[str]) -> bool:
        if word := token["quoted"] or token["word"]:
            attribute = token.string[: token.start()].endswith(".") and hasattr(pd.Series, word)
            own = understood or word in known or keyword.iskeyword(word.lower()) or attribute
            return not own and (personal or any(each.conceals(word) for each in named))
        if token["text"]:
            value = token["text"].strip("'\"")
            return bool(value) and (personal or not understood or any(each.conceals(value) for each in named))
        long = token["number"] and (personal or not understood) and float(token[0].replace("_", "")) >= _PERSONAL_NUMBER
        return bool(long or (token["number"] and any(each.conceals(token[0].replace("_", "")) for each in named)))

    return " ".join(TOKEN.sub(lambda token: HIDDEN if secret(token) else token[0], text).split())
