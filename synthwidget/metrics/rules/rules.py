"""Rules: whether the synthetic rows keep what always holds in the original, and what the user says must hold."""

import numbers
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.errors import InputError, suggestion
from synthwidget.findings import Finding
from synthwidget.findings.phrases import counted
from synthwidget.findings.rules import Checked, Tally, rule_findings, tested
from synthwidget.metrics.metric import Check, Metric, Score
from synthwidget.metrics.rules.checking import breaking_rows, declared_tally, tallies
from synthwidget.metrics.rules.found import fields_of, found_rules, rows_for
from synthwidget.rules import Declared, Rule, RuleError, Unchecked
from synthwidget.stats.result import Result, sampled
from synthwidget.tables import Table
from synthwidget.tables.histories.tables import Histories

_COLUMNS = ("rule", "columns", "original", "synthetic", "expected", "broken", "kind")
_BY_ROW = "Rules are checked row by row."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rules(Result):
    """The rules, broken ones first.

    Attributes
    ----------
    share, expected
        The shares of synthetic and of original rows that break any found rule.
    problems
        Why each declared rule that could not be checked was not.
    """

    rules: tuple[Rule, ...] = ()
    checked: tuple[Checked, ...] = ()
    problems: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    share: float = np.nan
    expected: float = np.nan
    synthetic: Table | None = None

    @property
    def table(self) -> pd.DataFrame:
        """A line a rule: how many `original` and `synthetic` rows break it, and how many a fresh sample would."""
        table = _table(self.checked)
        for i, rule in enumerate(self.rules):
            if isinstance(rule, Declared) and isinstance(rule.given, str):
                table.loc[i, "rule"] = rule.given
        return table

    def violations(self, rule: Any, n: int | None = None) -> pd.DataFrame:
        """The synthetic rows that break a rule, or `n` of them, indexed by their positions in the table.

        `rule` is its text or its line's number in `table`, or what was given in `rules=`.
        """
        found = self._find(rule)
        assert self.synthetic
        return breaking_rows(self.synthetic, found, n).frame(self.synthetic.schema)

    def _find(self, wanted: Any) -> Rule:
        if isinstance(wanted, numbers.Integral) and 0 <= int(wanted) < len(self.rules):
            return self.rules[int(wanted)]
        wanted = wanted.get("rule") if isinstance(wanted, pd.Series) else wanted
        given: list[Rule] = [rule for rule in self.rules if isinstance(rule, Declared) and rule.given == wanted]
        if found := given or [rule for rule, each in zip(self.rules, self.checked, strict=True) if each.text == wanted]:
            return found[0]
        texts = [each.text for each in self.checked]
        hint = suggestion(wanted, texts) if texts else "This report has none."
        raise InputError(" ".join([f"There is no rule {wanted!r} in rules.table.", hint, *self.problems]))

    def lines(self) -> list[str]:
        """For the text summary. The findings say which rules are broken."""
        kinds = {"found in the original": False, "declared": True}
        groups = {
            name: [each for each in self.checked if (each.kind == "declared") == own] for name, own in kinds.items()
        }
        counts = [
            f"{counted(len(group), 'rule')} {name}: {sum(each.broken for each in group) or 'none'} broken."
            for name, group in groups.items()
            if group
        ]
        only_real = [
            f'The original breaks your rule "{each.text}" in {counted(each.original.breaks, "row")}.'
            for each in groups["declared"]
            if each.original.breaks and not each.broken
        ]
        return [*counts, *only_real, *self.problems]

    def summary(self) -> str:
        table = _table(self.checked).drop(columns="columns")
        return f"\n{table.round(1).to_string()}" if self.checked else "none was found."


def check_rules(
    original: Table,
    synthetic: Table,
    declared: tuple[Declared | Unchecked, ...],
    histories: Histories | None,
    lacking: frozenset[Hashable],
) -> Rules:
    """Rules are found in the whole original, and counted in the rows that a filter keeps."""
    schema = original.schema
    if schema.summarised or not original.rows or not synthetic.rows:
        return Rules()
    fields, names = fields_of(schema), (*schema.names, *schema.identifiers)
    origins = histories.origins.values() if histories else ()
    static = tuple(origin.source for origin in origins if origin.aspect == "static")

    def checked(rule: Rule, real: Tally, made: Tally, ratio: float) -> Checked:
        derived = None if rule.derives is None else names[rule.derives]
        expected = min(real.breaks * ratio, made.rows)
        return Checked(
            rule.text(fields), rule.kind, tuple(names[j] for j in rule.columns), derived, real, made, expected
        )

    lines: dict[Rule, Checked] = {}
    problems = [each.message for each in declared if isinstance(each, Unchecked)]
    for own in (each for each in declared if isinstance(each, Declared)):
        try:
            if absent := [names[j] for j in own.columns if names[j] in lacking]:
                raise RuleError(f"the synthetic table has no column {absent[0]!r}.")
            both = declared_tally(original, own), declared_tally(synthetic, own)
            lines[own] = checked(own, *both, synthetic.rows / original.rows)
        except RuleError as error:
            problems.append(Unchecked(own.public, str(error)).message)

    given = {each.text for each in lines.values()}
    found = tuple(
        rule for rule in found_rules(original.whole, static) if lacking.isdisjoint(names[j] for j in rule.columns)
    )
    (real, real_trials, real_share), (made, made_trials, share) = (
        tallies(original, found, True),
        tallies(synthetic, found, False),
    )
    for i, rule in enumerate(found):
        if rule.text(fields) not in given:
            lines[rule] = checked(rule, real[i], made[i], made_trials[i] / max(real_trials[i], 1))

    ranked = sorted(zip(lines, tested(list(lines.values())), strict=True), key=lambda line: _place(line[1]))
    used = len(rows_for(original, "row")), len(rows_for(synthetic, "row"))
    notes = [*problems, sampled(used, (original.rows, synthetic.rows)) if found else None]
    return Rules(
        rules=tuple(rule for rule, _ in ranked),
        checked=tuple(each for _, each in ranked),
        problems=tuple(problems),
        findings=tuple(rule_findings([each for _, each in ranked])),
        share=share,
        expected=real_share,
        synthetic=synthetic,
        note=" ".join(filter(None, notes)) or None,
    )


def _table(rules: Sequence[Checked]) -> pd.DataFrame:
    """With each rule's text for sharing."""
    lines = [
        (each.text, each.columns, each.original.breaks, each.synthetic.breaks, each.expected, each.broken, each.kind)
        for each in rules
    ]
    types = {"original": int, "synthetic": int, "expected": float, "broken": bool}
    return pd.DataFrame(lines, columns=list(_COLUMNS)).astype(types)


def _place(rule: Checked) -> tuple:
    """Broken rules by their excess; then the user's, and those that any row breaks."""
    excess = rule.synthetic.breaks - rule.expected if rule.broken else 0
    return not rule.broken, -excess, rule.kind != "declared", -rule.synthetic.share


def _caveat(result: Rules) -> str | None:
    return f"{len(result.problems):,} of your rules could not be checked." if result.problems else None


METRIC = Metric(
    name="rules",
    summary="The rules that the original keeps or the user declares, and the synthetic rows that break them.",
    result=Rules,
    compute=check_rules,
    inputs=("declared", "all_histories", "lacking"),
    cost=0.15,
    shared=({"table": lambda result: _table(result.checked)}, "share", "expected", "problems"),
    scores=(
        Score(
            "Rule breaks",
            lambda result: result.share,
            lambda result: result.expected,
            "The share of rows that break a rule found in the original, such as a total that does not add up.",
            scale=(0, 0.2),
            percent=True,
            reason=lambda result: result.reason or (_BY_ROW if np.isnan(result.share) else None),
            leaderboard="rule_breaks",
        ),
    ),
    check=Check("fidelity", lambda result: result.findings, caveat=_caveat),
    tab="rules",
)
