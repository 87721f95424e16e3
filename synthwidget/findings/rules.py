"""The findings about broken rules: each rule's test, and the few causes that the broken ones come to."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from synthwidget.findings import thresholds
from synthwidget.findings.finding import Evidence, Finding, remedy, sentence
from synthwidget.findings.phrases import counted, listing, percent
from synthwidget.stats import budget
from synthwidget.stats.budget import Outcome
from synthwidget.stats.contingency import two_proportions
from synthwidget.stats.rates import Rate, RateTest

# So many causes are listed one by one, and the rest with the last of them.
_LISTED = 3
# The kinds that are not tested at the level of RULE.
_LEVELS = {
    "static": budget.STATIC_CHANGE,
    **dict.fromkeys(("dependency", "combination", "missing together"), budget.PATTERN),
}
_FIXES = {
    "order": "Generate {0} and the gap up to {1}, not the two apart.",
    "combination": "Generate {0} and {1} together, or drop those rows.",
    "missing together": "Decide once for each row whether they are missing.",
    "one of": "Generate them as one column of labels, and split that afterwards.",
    "digits": "Generate {0} as a time or date, and write its digits afterwards.",
    "unique": "Give each row a key of its own.",
    "rising": "Generate the steps of {0}, and add them up.",
    "declared": "Make the generator keep it, or drop those rows.",
}


@dataclass(frozen=True)
class Tally:
    """Of one table's `rows`, so many `break` a rule. Those are `units` units, which had so many `trials` to do it."""

    rows: int
    breaks: int
    units: int
    trials: float
    # The units to which the rule applies.
    exposed: int

    @property
    def share(self) -> float:
        return self.breaks / max(self.rows, 1)


@dataclass(frozen=True)
class Checked:
    """One rule on both tables. Every part of it is safe to share. `derived` is the column that it gives, if any."""

    text: str
    kind: str
    columns: tuple[Hashable, ...]
    derived: Hashable | None
    original: Tally
    synthetic: Tally
    # The synthetic rows that would break it if they were a fresh sample of real ones.
    expected: float
    outcome: Outcome | None = None

    @property
    def broken(self) -> bool:
        """A declared rule is broken by one row, and a found one by more than chance explains."""
        return self.synthetic.breaks > 0 if self.kind == "declared" else self.beyond_chance

    @property
    def beyond_chance(self) -> bool:
        return bool(self.outcome and self.outcome.rejected)

    @property
    def weight(self) -> float:
        real, made = self.original, self.synthetic
        return float(two_proportions(real.units, max(real.exposed, 1), made.units, max(made.exposed, 1)).weight)


@dataclass(frozen=True)
class BrokenRule(Evidence):
    """A broken `rule`, and so many `others` that are told with it. `hub` is a column that is in them all."""

    rule: Checked
    others: int = 0
    hub: Hashable | None = None
    tab = "rules"

    def __post_init__(self) -> None:
        kinds = {"declared": "declared rule broken", "order": "relation out of order"}
        object.__setattr__(self, "kind", kinds.get(self.rule.kind, "rule broken"))
        object.__setattr__(self, "visible", self.rule.beyond_chance and self.rule.kind not in ("unique", "rising"))


def tested(rules: Sequence[Checked]) -> list[Checked]:
    """Each kind of rule has an equal part of the level, so that many rules of one kind do not blunt the rest."""
    kinds = Counter(rule.kind for rule in rules)

    def outcome(rule: Checked) -> Outcome:
        made, real = (Rate(each.units, each.trials) for each in (rule.synthetic, rule.original))
        test = RateTest(made, real)
        level = _LEVELS.get(rule.kind, budget.RULE)
        sharing = sum(_LEVELS.get(kind, budget.RULE) is level for kind in kinds)
        return level.outcome(test.p, sharing * kinds[rule.kind])

    return [replace(rule, outcome=outcome(rule)) for rule in rules]


def rule_findings(rules: Sequence[Checked]) -> list[Finding]:
    """A static column that changes is told among the findings about histories."""
    broken = sorted((rule for rule in rules if rule.broken and rule.kind != "static"), key=lambda rule: -rule.weight)
    declared = [rule for rule in broken if rule.kind == "declared"]
    findings = [_finding([rule]) for rule in declared]
    # The user's own words for a fault are the ones that they will know.
    told = [set(rule.columns) for rule, finding in zip(declared, findings, strict=True) if finding.serious]
    rest = [rule for rule in broken if rule.kind != "declared" and set(rule.columns) not in told]
    for place in range(1, _LISTED + 1):
        if rest:
            hub = max(rest[0].columns, key=lambda name: sum(name in rule.columns for rule in rest))
            findings.append(_finding([rule for rule in rest if hub in rule.columns or place == _LISTED]))
            rest = [rule for rule in rest if hub not in rule.columns]
    return findings


def _finding(group: list[Checked]) -> Finding:
    worst = group[0]
    shared = [name for name in worst.columns if all(name in rule.columns for rule in group)]
    hub = shared[0] if len(group) > 1 and len(shared) == 1 else None
    columns = tuple(dict.fromkeys([*shared, *(name for rule in group for name in rule.columns)]))
    effect = thresholds.gravest(*map(_effect, group))
    return Finding(BrokenRule(worst, len(group) - 1, hub), columns, worst.outcome, effect, worst.weight)


def _effect(rule: Checked) -> thresholds.Effect:
    made = rule.synthetic
    if rule.kind != "declared":
        return thresholds.RULE_BREAKS((made.breaks - rule.expected) / made.rows)
    # A generator is not to blame for doing what the real rows do.
    own_fault = rule.beyond_chance or not rule.original.breaks
    return thresholds.DECLARED_BREAKS(made.breaks if own_fault else 0)


@sentence.register
def _broken_rule(fault: BrokenRule, rows: str) -> str:
    rule = fault.rule
    real, made = rule.original, rule.synthetic
    text = (
        f"{counted(made.breaks, 'synthetic row')} ({percent(made.share)}) {'breaks' if made.breaks == 1 else 'break'} "
    )
    text += f'{"your" if rule.kind == "declared" else "the"} rule "{rule.text}"'
    in_original = f"{counted(real.breaks, 'row')} ({percent(real.share)})"
    if not real.breaks:
        text += ", which the original always keeps."
    elif rule.kind != "declared":
        text += f", which the original keeps in all but {in_original}."
    else:
        text += f". The original breaks it too, in {in_original}."
    if fault.others:
        about = "" if fault.hub is None else f" about {fault.hub}"
        text += f" {counted(fault.others, 'more rule')}{about} {'is' if fault.others == 1 else 'are'} broken too."
    return text


@remedy.register
def _keep_rule(fault: BrokenRule) -> str:
    rule = fault.rule
    if rule.kind == "declared" and rule.original.breaks and not rule.beyond_chance:
        return "Check the rule, or clean the original first."
    sources = [name for name in rule.columns if name != rule.derived]
    if rule.derived is not None and sources:
        verb = "Look up" if rule.kind == "dependency" else "Work out"
        return f"{verb} {rule.derived} from {listing(sources)} instead of generating it."
    return _FIXES[rule.kind].format(*rule.columns)
