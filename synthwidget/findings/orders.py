"""Pairs of columns that are always in one order in the original, such as a start and an end."""

import numpy as np

from synthwidget.findings.evidence import RELATION_ALARM, proportions
from synthwidget.findings.finding import SERIOUS_SHARE, Finding
from synthwidget.findings.wording import counted, percent
from synthwidget.tables import Table

_SCREENED_ROWS = 400
# An order is a rule, not a side effect of two scales, if this share of randomly paired values would break it.
_BREAKABLE = 0.1
_MOST_CHECKED = 300


def order_finding(original: Table, synthetic: Table) -> Finding | None:
    """The orders that synthetic rows break more often than chance allows, told by the worst."""
    schema, real, made = original.schema, original.sample(), synthetic.sample()
    rules = _likely_rules(original)
    broken = []
    for a, b in rules[:_MOST_CHECKED]:
        gaps = [chunk.values[a] - chunk.values[b] for chunk in (real, made)]
        real_rows, made_rows = (int(np.count_nonzero(~np.isnan(gap))) for gap in gaps)
        found = int(np.count_nonzero(gaps[1] > 0))
        if found and not np.any(gaps[0] > 0):
            # Every breach fell to the synthetic table. Any pair could have been taken for a rule.
            log_p = found * np.log(made_rows / (real_rows + made_rows))
            if log_p < np.log(RELATION_ALARM / 2 / len(schema.ordered) ** 2):
                size = float(proportions(*np.array([0, real_rows, found, made_rows])).size)
                broken.append((size, found / len(made), a, b))
    if not broken:
        return None
    broken.sort(reverse=True)
    size, share, a, b = broken[0]
    relation = "later" if schema.columns[a].kind == "datetime" else "greater"
    breach = f"{schema.names[a]} is {relation} than {schema.names[b]}"
    message = f"{breach} in {percent(share)} of synthetic rows, and never in the original."
    if len(broken) > 1:
        message += f" The order is also broken in {counted(len(broken) - 1, 'other pair')}."
    names = tuple(dict.fromkeys(schema.names[j] for *_, a, b in broken for j in (a, b)))
    return Finding("relation out of order", names, message, size, share >= SERIOUS_SHARE)


def _likely_rules(original: Table) -> list[tuple[int, int]]:
    """Pairs (a, b) of one kind where a never exceeds b in the first sampled rows."""
    schema, sample = original.schema, original.sample(_SCREENED_ROWS)
    values = np.array([sample.values[j] for j in schema.ordered])
    rules = []
    for own, a in zip(values, schema.ordered, strict=True):
        for i in np.flatnonzero(~(own > values).any(axis=1)):
            b, both = schema.ordered[i], ~np.isnan(own + values[i])
            alike = (schema.columns[a].kind, schema.columns[a].unit) == (schema.columns[b].kind, schema.columns[b].unit)
            if a != b and alike and both.sum() > 1 and np.mean(own[both][1:] > values[i][both][:-1]) >= _BREAKABLE:
                rules.append((a, b))
    return rules
