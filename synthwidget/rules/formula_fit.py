"""Turn a promising shape into a formula with round factors, if it then holds to the columns' rounding."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from synthwidget.io.formats.durations import DAY
from synthwidget.rules.formula import Formula, Scale, product
from synthwidget.rules.formula_search import Shape, shapes
from synthwidget.rules.rule import SLIPS
from synthwidget.rules.sample import Sample, step_of

# A factor is the roundest number within this many standard errors of its estimate.
_STANDARD_ERRORS = 4
# Rounding may account for this share of the target's spread. With more, a mere correlation would pass for a formula.
_COARSEST = 0.05
# A factor that someone chose has at most so many digits. Any others must fit to this share of the target's spread.
_SHORT, _PRECISE = 2, 1e-4
# The shares of its tolerance that a formula uses when it is exact, and when its target is the one that was rounded.
_EXACT, _FILLED = 1e-3, 0.5
# Any few rows can be fitted with free factors, so there must be this many distinct ones for each.
_ROWS_PER_FACTOR = 5
# Yes, no, unknown and refused.
_CODES = 4
# Bounds the time on a table whose columns all follow one trend.
_MOST_FITTED = 400


def propose_formulas(sample: Sample) -> list[Formula]:
    """The exact and the simple first. One relation comes in several forms, of which the later ones are implied."""
    columns = [j for j in sample.columns if sample.fields[j].ordered and len(sample.distinct(j)) > 1]
    if len(columns) < 2:
        return []
    scales = {j: _scale(sample, j) for j in columns}
    values = np.array([sample.head[j] / scales[j].divisor for j in columns])
    dates = np.array([sample.fields[j].kind == "datetime" for j in columns])
    found: dict[Shape, Formula] = {}
    with np.errstate(all="ignore"):
        for _, ((target, terms), rows) in zip(range(_MOST_FITTED), shapes(values, dates), strict=False):
            placed = sorted(tuple(sorted((columns[j], power) for j, power in term)) for term in terms)
            shape = columns[target], tuple(placed)
            if shape not in found and (formula := _fitted(shape, sample.head, rows, scales)):
                found[shape] = formula
        ranked = sorted(dict.fromkeys(found.values()), key=lambda formula: _complexity(formula, sample.head))
        errors = {each: (each.violations(sample.head).sum(), _fill(each, sample.head) >= _EXACT) for each in ranked}

    def padded(formula: Formula) -> bool:
        """Whether it is another, which fits no worse, with more columns that cancel."""
        shorter = (each for each in ranked if set(each.columns) < set(formula.columns))
        return any(errors[each] <= errors[formula] for each in shorter)

    return [formula for formula in ranked if not padded(formula)]


def _scale(sample: Sample, j: int) -> Scale:
    if sample.fields[j].kind != "datetime":
        return Scale(1.0, step_of(sample.distinct(j)))
    return Scale(DAY, next(step for step in (DAY, 60, 1) if step == 1 or not np.any(sample.distinct(j) % step)) / DAY)


def _fill(formula: Formula, values: np.ndarray, spared: float = 3 * SLIPS) -> float:
    """The share of its tolerance that nearly all rows stay within: 0 if it is exact, and 1 if its target is rounded."""
    used = np.abs(formula.residuals(values)) / formula.tolerance(values)
    return float(np.quantile(used[np.isfinite(used)], 1 - spared))


def _complexity(formula: Formula, values: np.ndarray) -> tuple:
    """Of a relation's forms, the one whose target's rounding is all its error is the one that was worked out.

    Failing that it is the one with the fewest inverse operations, and then that of the last column.
    """
    fill = _fill(formula, values)
    inverses = sum(factor < 0 or abs(factor) < 1 for factor in formula.factors)
    inverses += sum(power < 0 for term in formula.terms for _, power in term) * (not formula.loose)
    digits = sum(min(_digits(factor), _digits(1 / factor)) - 1 for factor in formula.factors)
    return formula.loose, digits > 0, len(formula.columns), _EXACT < fill < _FILLED, inverses, -formula.target


def _fitted(shape: Shape, values: np.ndarray, block: np.ndarray, scales: Mapping[int, Scale]) -> Formula | None:
    """`block` has rows that the shape fits, so a fit to those tells which of the others are slips."""
    target, terms = shape[0], (*shape[1], ())
    formula = Formula(target, terms, (), True, scales)
    scaled = {j: values[j] / scales[j].divisor for j in formula.columns}
    response = scaled[target]
    design = np.array([product(term, scaled) + 0 * response for term in terms]).T
    usable = np.isfinite(design).all(axis=1)
    if len(block := block[usable[block]]) <= len(terms):
        return None
    formula = replace(formula, factors=tuple(_least_squares(design[block], response[block])[0]))
    tolerance = formula.tolerance(values)
    misfit = np.abs(response - design @ formula.factors) / tolerance
    if not np.median(misfit[usable]) < 1:
        return None
    rows = np.flatnonzero(usable & (misfit <= np.quantile(misfit[usable], 1 - 3 * SLIPS)))
    rows = rows[np.unique(design[rows] @ np.sqrt(np.arange(2, len(terms) + 2)), return_index=True)[1]]
    if len(rows) <= len(terms):
        return None
    factors = _round_factors(design[rows] / tolerance[rows, None], response[rows] / tolerance[rows])
    # Errors that are not independent make a standard error too small. Digits that no row's tolerance needs are noise.
    plain = [
        1 / float(f"{1 / each:.5g}") if 0 < abs(each) < 1 and _digits(1 / each) <= _SHORT else float(f"{each:.5g}")
        for each in factors
    ]
    plain[-1] *= abs(plain[-1]) > tolerance[rows].min() / 100
    if np.all(np.abs(design[rows] @ np.subtract(plain, factors)) < tolerance[rows] / 2):
        factors = plain
    kept = [i for i, factor in enumerate(factors) if factor]
    formula = replace(formula, terms=tuple(terms[i] for i in kept), factors=tuple(factors[i] for i in kept))
    free = sum(abs(factor) != 1 for factor in formula.factors)
    if not formula.sources or len(rows) < _ROWS_PER_FACTOR * max(free, 1):
        return None
    # Among a few codes, some product or ratio fits by accident.
    if _is_nonlinear(formula) and max(len(np.unique(each[usable])) for each in scaled.values()) <= _CODES:
        return None
    spread = np.std(response[rows])
    if not _is_natural(formula) and np.median(tolerance[rows]) > _PRECISE * spread:
        return None
    for each in (replace(formula, loose=False), formula):
        if np.count_nonzero(each.violations(values)) <= 2 * SLIPS * usable.sum():
            fine = np.median(each.tolerance(values)[rows]) <= _COARSEST * spread
            # A coarse target is within its rounding of many a formula, so next to no row may need that.
            exact = not each.loose and _fill(each, values, SLIPS) < _EXACT
            return (
                each
                if (fine or exact) and _all_matter(each, design[rows][:, kept], each.tolerance(values)[rows])
                else None
            )
    return None


def _is_nonlinear(formula: Formula) -> bool:
    return any(len(term) > 1 or term[0][1] != 1 for term in formula.terms if term)


def _all_matter(formula: Formula, terms: np.ndarray, tolerance: np.ndarray) -> bool:
    """Whether each term with a column in it is mostly larger than the tolerance, in the rows where it is not 0."""
    sizes = np.abs(terms * formula.factors).T / tolerance
    return all(np.median(size[size > 0]) > 1 for term, size in zip(formula.terms, sizes, strict=True) if term)


def _is_natural(formula: Formula) -> bool:
    """Whether someone might have written it: a change of units, or short factors; and dates only in differences."""
    factors = {term: factor for term, factor in zip(formula.terms, formula.factors, strict=True) if term}
    dates = [j for j in formula.columns if formula.scales[j].divisor == DAY]
    if sum(-1 if j == formula.target else factors.get(((j, 1),), 0) for j in dates):
        return False
    return len(factors) == 1 or all(min(_digits(each), _digits(1 / each)) <= _SHORT for each in factors.values())


def _digits(number: float) -> int:
    return len(f"{abs(number):.6e}".partition("e")[0].replace(".", "").rstrip("0"))


def _least_squares(design: np.ndarray, response: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The estimates and their standard errors."""
    lengths = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    inverse = np.linalg.pinv(np.nan_to_num(design / lengths, posinf=0, neginf=0)) / lengths[:, None]
    factors = inverse @ response
    noise = np.linalg.norm(response - design @ factors) / np.sqrt(max(len(response) - len(factors), 1))
    return factors, max(noise, 1e-13 * np.abs(response).max()) * np.linalg.norm(inverse, axis=1)


def _round_factors(design: np.ndarray, response: np.ndarray) -> list[float]:
    """The roundest is settled first, and the rest are fitted again, which narrows their errors."""
    settled: dict[int, float] = {}
    while free := [i for i in range(design.shape[1]) if i not in settled]:
        options = map(_roundest, *_least_squares(design[:, free], response))
        (_, factor), i = min(zip(options, free, strict=True))
        settled[i], response = factor, response - factor * design[:, i]
    return [settled[i] for i in sorted(settled)]


def _roundest(estimate: float, error: float) -> tuple[int, float]:
    """The roundest number that an estimate allows, after its place among those that were tried."""
    allowed = (each for each in enumerate(_roundings(estimate)) if abs(each[1] - estimate) <= _STANDARD_ERRORS * error)
    return next(allowed, (99, float(estimate)))


def _roundings(number: float) -> Iterator[float]:
    yield 0.0
    for digits in range(1, 12) if number and np.isfinite(number) else ():
        yield float(f"{number:.{digits}g}")
        # Such as a third or a sixtieth.
        yield 1 / float(f"{1 / number:.{digits}g}") if abs(number) < 1 else np.inf
