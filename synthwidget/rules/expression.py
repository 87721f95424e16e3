"""Parse and work out a rule that the user wrote. Only what is listed here runs: nothing is passed to `eval`.

Missing values follow SQL: a comparison with one is neither true nor false.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

# A name in backticks, a text in quotes, a number, a word, or any other character.
TOKEN = re.compile(
    r"""`(?P<quoted>[^`]+)`|(?P<text>'[^']*'|"[^"]*"|['"].*)|(?P<number>(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
    r"""|(?P<word>[^\W\d]\w*)|\S""",
    re.DOTALL,
)
# As in DataFrame.query, these bind as loosely as their words do.
_WORDS = {"&": " and ", "|": " or ", "~": " not ", "AND": " and ", "OR": " or ", "NOT": " not ", "IN": " in "}
_ARITHMETIC: dict[type, Callable] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_COMPARISONS: dict[type, Callable] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable] = {
    "abs": abs,
    "round": lambda values, digits=0: np.round(values, int(digits)),
    "min": lambda *each: reduce(np.minimum, each),
    "max": lambda *each: reduce(np.maximum, each),
    **{name: getattr(np, name) for name in ("floor", "ceil", "sqrt", "exp", "log", "log10")},
}
_TESTS = ("isna", "notna", "isnull", "notnull")
_METHODS = (*_TESTS, "isin", "between", "fillna", "abs", "round")
_ACCESSORS = {
    "dt": ("year", "quarter", "month", "day", "dayofweek", "weekday", "dayofyear", "hour", "minute", "second", "days"),
    "str": ("len", "lower", "upper", "strip", "startswith", "endswith", "contains", "fullmatch"),
}
_OPERATORS = (*_ARITHMETIC, *_COMPARISONS, ast.In, ast.NotIn, ast.And, ast.Or, ast.Not, ast.USub, ast.UAdd)
_NODES = (ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Constant, ast.List, ast.Tuple, ast.Name, ast.Load)
# What arithmetic on float64 may lose, and what a value that was stored as a float32 has lost.
_FLOAT_ERROR, _STORED_ERROR = 1e-12, 1e-6


class RuleError(ValueError):
    """Why a rule cannot be checked. The message quotes nothing from the rule or the tables."""


def parse(text: str) -> ast.expr:
    """The tree of an expression, in which each `ast.Name` is a column unless it is called."""
    quoted: dict[str, str] = {}

    def plain(token: re.Match[str]) -> str:
        if token["quoted"]:
            return quoted.setdefault(token["quoted"], f" _quoted_{len(quoted)}_ ")
        return _WORDS.get(token[0], token[0])

    try:
        tree = ast.parse(f"({TOKEN.sub(plain, text)}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hints = {
            r"(?i)\bif\b.*\bthen\b": "Write 'if a then b' as 'not a or b'.",
            r"(?i)\sbetween\s": "Write a range as 'low <= x <= high'.",
            r"(?<![=!<>])=(?!=)": "Write == to compare.",
            "": "Put `backticks` round a name with spaces, and quotes round a label.",
        }
        hint = next(hint for pattern, hint in hints.items() if re.search(pattern, text))
        raise RuleError(f"it cannot be parsed. {hint}") from None
    names = {placeholder.strip(): name for name, placeholder in quoted.items()}
    for node in ast.walk(tree):
        if not _is_allowed(node):
            raise RuleError(
                "it uses something other than arithmetic, comparisons, and, or, not, in, and the functions "
                f"{', '.join(_FUNCTIONS)}. To test for a missing value write x.isna(). Anything else needs a function."
            )
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree


def _is_allowed(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Attribute) or (isinstance(node.func, ast.Name) and node.func.id in _FUNCTIONS)
    if isinstance(node, ast.Attribute):
        within = _ACCESSORS.get(node.value.attr) if isinstance(node.value, ast.Attribute) else None
        return node.attr in (within or (*_METHODS, *_ACCESSORS))
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | int | float)
    return isinstance(node, _NODES + _OPERATORS)


def names_in(tree: ast.AST) -> list[str]:
    """The columns of an expression, from left to right."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called)
    return list(dict.fromkeys(node.id for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset))))


def truth(values: Any) -> pd.Series:
    """True, false or missing for each row."""
    try:
        if isinstance(values, pd.Series):
            return values.astype("boolean")
    except (TypeError, ValueError):
        pass
    raise RuleError("it must be true or false of each row, as in total == price * quantity.")


class Evaluation:
    """Works out expressions on some `columns`. `steps` has the original's rounding of those that are numbers."""

    def __init__(self, columns: Mapping[str, pd.Series], steps: Mapping[str, float]) -> None:
        self._columns, self._steps = columns, steps

    def __call__(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return self._columns[name]
            case ast.Constant(value):
                # Python's own integers have no bound, so a power of two of them might never end.
                return np.float64(value) if type(value) in (int, float) else value  # type: ignore[arg-type]
            case ast.List(items) | ast.Tuple(items):
                return tuple(map(self, items))
            case ast.UnaryOp(ast.Not(), operand):
                return ~truth(self(operand))
            case ast.UnaryOp(sign, operand):
                return -self(operand) if isinstance(sign, ast.USub) else self(operand)
            case ast.BinOp(left, sign, right):
                return _ARITHMETIC[type(sign)](_number(self(left)), _number(self(right)))
            case ast.BoolOp(word, parts):
                return reduce(
                    operator.and_ if isinstance(word, ast.And) else operator.or_, map(truth, map(self, parts))
                )
            case ast.Compare(first, signs, others):
                return reduce(operator.and_, map(self._compare, [first, *others], signs, others))
            case ast.Call(ast.Name(name), arguments):
                return _FUNCTIONS[name](*map(self, arguments))
            case ast.Call(ast.Attribute(owner, name), arguments):
                return self._method(owner, name, [self(each) for each in arguments])
            case ast.Attribute(owner, name):
                return getattr(self(owner), name)
        raise RuleError("it cannot be worked out.")

    def _method(self, owner: ast.expr, name: str, arguments: list[Any]) -> pd.Series:
        if name == "round":
            return _FUNCTIONS[name](self(owner), *arguments)
        answer = getattr(self(owner), name)(*arguments)
        values = self(owner.value if isinstance(owner, ast.Attribute) and owner.attr in _ACCESSORS else owner)
        return answer if name in (*_TESTS, "fillna") else answer.convert_dtypes().mask(values.isna())

    def _compare(self, first: ast.expr, sign: ast.cmpop, second: ast.expr) -> pd.Series:
        left, right = self(first), self(second)
        if isinstance(sign, ast.In | ast.NotIn):
            return truth(left.isin(right) ^ isinstance(sign, ast.NotIn)).mask(left.isna())
        left, right = _beside(left, right), _beside(right, left)
        missing, compare = pd.isna(left) | pd.isna(right), _COMPARISONS[type(sign)]
        if _is_number(left) and _is_number(right):
            left, right = _number(left), _number(right)
            size = np.minimum(abs(left), abs(right))
            slack = _FLOAT_ERROR * (1 + size)
            # A column that is said to equal a calculation holds that calculation rounded.
            for own, other in ((first, second), (second, first)) if isinstance(sign, ast.Eq | ast.NotEq) else ():
                if isinstance(own, ast.Name) and not isinstance(other, ast.Name) and names_in(other):
                    slack = slack + (self._steps.get(own.id, 0) / 2 or _STORED_ERROR * size)
            left, right = (left - right) * (abs(left - right) > slack), 0
        elif any(
            _is_number(a) and pd.api.types.infer_dtype(np.ravel(b)) == "string"
            for a, b in ((left, right), (right, left))
        ):
            raise RuleError("it compares numbers with text.")
        return truth(compare(left, right)).mask(missing)


def _is_number(values: Any) -> bool:
    return pd.api.types.is_numeric_dtype(getattr(values, "dtype", type(values)))


def _number(values: Any) -> Any:
    """Flags count as 0 and 1."""
    flags = isinstance(values, pd.Series) and pd.api.types.infer_dtype(values) in ("boolean", "empty")
    return values.astype(float) if flags or (isinstance(values, pd.Series) and _is_number(values)) else values


def _beside(values: Any, other: Any) -> Any:
    """Compared with a number, a duration is a number of days, and identifiers that are all digits are numbers."""
    if _is_number(other) and isinstance(values, pd.Series) and pd.api.types.infer_dtype(values) == "string":
        return pd.to_numeric(values) if values.dropna().str.fullmatch(r"-?\d+").all() else values
    lasting = isinstance(values, pd.Series) and values.dtype.kind == "m"
    return values / pd.Timedelta(days=1) if lasting and _is_number(other) else values
