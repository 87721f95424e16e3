"""Disclosure: the three attacks together, and whether any of them gives members away."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.cache import cached
from synthwidget.errors import InputError
from synthwidget.findings import Finding, thresholds
from synthwidget.findings.thresholds import FALSE_POSITIVE_RATE
from synthwidget.metrics.disclosure.risk import attributes, exposure
from synthwidget.metrics.disclosure.risk.attributes import Knowledge
from synthwidget.metrics.disclosure.risk.control import beyond_control
from synthwidget.metrics.disclosure.risk.evidence import AttributesGuessed, MembersTold, SingledOut
from synthwidget.metrics.disclosure.risk.holdout import shared_entities
from synthwidget.metrics.disclosure.risk.likelihood_ratio import quick_gain
from synthwidget.metrics.disclosure.risk.membership import Membership, membership
from synthwidget.metrics.disclosure.risk.setting import CLOSER_LOOK, FIRST_LOOK, Setting, setting_of
from synthwidget.metrics.disclosure.risk.shift import REDRAW, Shift, shift
from synthwidget.metrics.disclosure.risk.singling_out import SinglingOut, singling_out
from synthwidget.metrics.metric import Check, Metric, Score
from synthwidget.stats.budget import Outcome
from synthwidget.stats.result import Result, empty_frame, too_few
from synthwidget.tables import Table
from synthwidget.tables.histories.tables import Histories
from synthwidget.tables.schema import FEWEST_ROWS

# With fewer non-members, a single one is more than the false-positive rate that `tpr` is measured at. With fewer
# members, a few given away in every hundred would pass unseen.
_FEWEST_TO_CLEAR = round(1 / FALSE_POSITIVE_RATE)
_NO_HOLDOUT = (
    "It takes a holdout: set real {} aside at random before the generator is fitted, "
    "and pass them as holdout= or --holdout."
)
_SEEN = "The synthetic table tells more about the holdout than about the original, so its generator has seen it."
_CONTROL = (
    "The holdout differs from the original: the attacks do nearly as well with other real rows in place of the "
    "synthetic table."
)
_OF_HISTORIES = "It is measured for whole entities, together with the rows."
_WHOLE_TABLE = "This subset shows none, but the table as a whole gives members away."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Disclosure(Result):
    """What the synthetic table tells about the original's members, beyond what it tells about the holdout's people.

    Every figure is a lower bound: a cleverer attacker may do better. With an entity, each entity is one person.

    Attributes
    ----------
    membership : Membership
        Whether one can tell from a person's record that they were in the original.
    attributes : DataFrame
        For each sensitive `column`: the share of `members` and of the `holdout` whose value is guessed, the `excess`
        risk (members - holdout) / (1 - holdout), its interval from `low` to `high`, and whether it is `found`.
    singling_out : SinglingOut
        Whether descriptions of synthetic rows fit one member alone more often than one non-member.
    people : tuple of two ints
        How many members and non-members were attacked.
    known : tuple of columns, or None
        What the attributes were guessed from. None is all the other columns.
    doubt : str or None
        Why figures that show nothing still cannot clear the table, if so.
    matched : bool
        Whether the holdout is from another population, so that only the people who are alike in both were attacked.
    """

    membership: Membership = field(default_factory=Membership)
    attributes: pd.DataFrame = empty_frame(*attributes.COLUMNS)
    singling_out: SinglingOut = field(default_factory=SinglingOut)
    people: tuple[int, int] = (0, 0)
    known: tuple[Any, ...] | None = None
    doubt: str | None = None
    matched: bool = False
    attribute_outcome: Outcome | None = None
    _exposed: Callable[[], pd.DataFrame] | None = None

    def __post_init__(self) -> None:
        for name, part in (("membership", Membership), ("singling_out", SinglingOut)) if self.reason else ():
            object.__setattr__(self, name, part(reason=self.reason))

    @property
    def found(self) -> bool:
        """Whether any figure is surely above its limit."""
        return self.membership.found or self.singling_out.found or bool(self.attributes["found"].any())

    @property
    def unassessed(self) -> str | None:
        """Why the table cannot be cleared. With no figures, a note says why a holdout was not used."""
        return f"{self.note or ''} {self.reason}".strip() if self.reason else self.doubt

    def exposed(self, n: int = 10) -> pd.DataFrame:
        """The `n` members whom an attack picks out most surely. These are real rows, and are never shared.

        The index is each row's position in the original (for `iloc`); an entity is shown by its first row. The last
        columns are the share of non-members who score as high, and the attack under which that is so.
        """
        if not isinstance(n, int | np.integer) or n < 0:
            raise InputError(f"The number of rows must be a whole number from 0 up, not {n!r}.")
        return self._exposed().head(n).copy() if self._exposed else pd.DataFrame(columns=list(exposure.COLUMNS))

    def lines(self) -> list[str]:
        """A line for each of the three results; none if there are no figures."""
        if self.reason:
            return []
        worst = self.attributes.iloc[0]
        return [
            f"Membership: {self.membership.summary()}",
            "Attributes: {column}, the surest risk, is guessed for {members:.1%} of members and {holdout:.1%} of the "
            "holdout; excess risk {excess:.1%} ({low:.1%} to {high:.1%})".format(**worst),
            f"Singling out: {self.singling_out.summary()}",
        ]

    def summary(self) -> str:
        return "\n".join(["found" if self.found else self.doubt or "none found", *self.lines()])


def disclosure(
    original: Table,
    synthetic: Table,
    holdout: Table | None,
    histories: Histories | None = None,
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> Disclosure:
    """Attack the people of `original` and `holdout`, which may be filtered, with the whole synthetic table."""
    if holdout is None or original.schema.summarised:
        return Disclosure(reason=_OF_HISTORIES if holdout else _NO_HOLDOUT.format(original.schema.unit_noun))
    histories = None if original.schema.entity is None else histories
    setting = setting_of(original, synthetic.whole, holdout, histories, seed, FIRST_LOOK)
    return _disclosure(setting, knowledge or Knowledge())


@cached
def _disclosure(setting: Setting, knowledge: Knowledge) -> Disclosure:
    original, holdout, noun = setting.original, setting.holdout, setting.original.schema.unit_noun
    # A subset may be too small to show what is wrong with the holdout, or what the table gives away.
    whole = None if setting is setting.whole else _disclosure(setting.whole, knowledge)
    if reason := (
        (whole and whole.reason)
        or too_few(1, setting.synthetic.rows, 1)
        or _too_few((original.units, holdout.units), FEWEST_ROWS, noun, "measure it")
        or _too_few(setting.candidates.sizes, FEWEST_ROWS, noun, "measure it")
        or shared_entities(original.whole, holdout.whole)
    ):
        return Disclosure(reason=reason)
    closer = setting.with_people(CLOSER_LOOK)
    for look in (closer,) if quick_gain(setting) else (setting, closer):
        if shifted := shift(look.candidates, look.seed):
            return _despite(shifted, closer, knowledge)
        if not _suspicious(result := _look(look, knowledge)):
            break
    if result.found:
        return result if beyond_control(closer, knowledge) else Disclosure(reason=f"{_CONTROL} {REDRAW.format(noun)}")
    if result.membership.auc_interval[1] < 0.5 or result.singling_out.high < -thresholds.EXCESS_RISK.limit:
        return Disclosure(reason=f"{_SEEN} {REDRAW.format(noun)}")
    few = _too_few(result.people, _FEWEST_TO_CLEAR, noun, "clear a table")
    return replace(result, doubt=_WHOLE_TABLE if whole and whole.found else few)


def _despite(shifted: Shift, setting: Setting, knowledge: Knowledge) -> Disclosure:
    """A holdout from another population clears nothing, but those in it who are like members can still convict."""
    noun = setting.original.schema.unit_noun
    if (alike := setting.matched) and (result := _look(alike, knowledge)).found and beyond_control(alike, knowledge):
        note = f"{shifted.words} So only {noun} that are alike in both were attacked."
        return replace(result, matched=True, note=note)
    return Disclosure(reason=f"{shifted.words} {REDRAW.format(noun)}")


@cached
def _look(setting: Setting, knowledge: Knowledge) -> Disclosure:
    """All three attacks on one draw of people."""
    candidates, schema = setting.candidates, setting.original.schema
    table, outcome = attributes.attributes(setting, knowledge)
    people, everyone = candidates.sizes, (setting.original.units, setting.holdout.units)
    drawn = (
        f"Attacks {people[0]:,} of {everyone[0]:,} original {schema.unit_noun} and {people[1]:,} of {everyone[1]:,} "
        "in the holdout, drawn at random."
    )
    return Disclosure(
        membership=membership(setting),
        attributes=table,
        attribute_outcome=outcome,
        singling_out=singling_out(setting),
        people=people,
        known=knowledge.known and tuple(schema.names[j] for j in knowledge.known),
        _exposed=partial(exposure.most_exposed, setting),
        note=None if people == everyone else drawn,
    )


def _suspicious(result: Disclosure) -> bool:
    """Whether any figure is surely above chance, or one of the steadier ones is halfway from there to its limit."""
    told, singled = result.membership, result.singling_out
    return bool(
        told.auc > (0.5 + thresholds.MEMBERSHIP_AUC.limit) / 2
        or told.tpr > (FALSE_POSITIVE_RATE + thresholds.MEMBERSHIP_TPR.limit) / 2
        or singled.excess > thresholds.EXCESS_RISK.limit / 2
        or singled.low > 0
        or (result.attributes["low"] > 0).any()
    )


def _too_few(people: tuple[int, int], needed: int, noun: str, purpose: str) -> str | None:
    for table, count in zip(("original", "holdout"), people, strict=True):
        if count < needed:
            # A count that small could itself tell of a few people.
            some = f"only {count}" if count >= FEWEST_ROWS else "fewer"
            return f"It takes {needed} {noun} in the {table} to {purpose}, and there are {some}."
    return None


def _findings(result: Disclosure) -> list[Finding]:
    told, singled, guessed = result.membership, result.singling_out, result.attributes.query("found == True")
    findings = []
    if told.found:
        low_auc, low_tpr = told.auc_interval[0], told.tpr_interval[0]
        effect = thresholds.gravest(thresholds.MEMBERSHIP_AUC(low_auc), thresholds.MEMBERSHIP_TPR(low_tpr))
        findings.append(Finding(MembersTold(told.auc, told.tpr), (), told.outcome, effect, 0))
    if len(guessed):
        columns, worst = tuple(guessed["column"]), guessed.iloc[0]
        evidence = AttributesGuessed(columns, float(worst["members"]), float(worst["holdout"]))
        effect = thresholds.EXCESS_RISK(worst["low"])
        findings.append(Finding(evidence, columns, result.attribute_outcome, effect, 0))
    if singled.found:
        effect = thresholds.EXCESS_RISK(singled.low)
        findings.append(Finding(SingledOut(singled.members, singled.holdout), (), singled.outcome, effect, 0))
    return findings


def caveat(result: Disclosure) -> str | None:
    """What so many people could not rule out."""
    if result.reason:
        return None
    told = result.membership
    return (
        f"With this many people, the membership attack could still reach an AUC of {told.auc_interval[1]:.2f}, "
        f"or pick out {told.tpr_interval[1]:.1%} of members."
    )


def _remark(result: Disclosure) -> str:
    return "" if result.reason else f"It picks out {result.membership.tpr:.1%} of members at 1% false positives."


def _shared(part: str, *names: str) -> dict[str, Callable[[Disclosure], Any]]:
    return {part: lambda result: {name: getattr(getattr(result, part), name) for name in (*names, "found")}}


METRIC = Metric(
    name="disclosure",
    summary="What the synthetic table gives away about the original's members. It needs a holdout.",
    result=Disclosure,
    compute=disclosure,
    inputs=("holdout", "all_histories", "knowledge", "seed"),
    cost=1.0,
    shared=(
        _shared(
            "membership",
            *("auc", "auc_interval", "auc_method", "tpr", "tpr_interval", "tpr_method"),
            *("false_positive_rates", "true_positive_rates"),
        ),
        "attributes",
        _shared("singling_out", "members", "holdout", "excess", "low", "high", "method"),
        *("people", "known", "doubt", "matched"),
    ),
    scores=(
        Score(
            "Membership AUC",
            lambda result: result.membership.auc,
            lambda _: 0.5,
            "How well the synthetic table tells the original's members from the holdout's people. 0.5 is a coin toss.",
            scale=(0.4, 1),
            reason=lambda result: result.reason and result.unassessed,
            remark=_remark,
            leaderboard="membership_auc",
        ),
    ),
    check=Check("disclosure", _findings, lambda result: result.unassessed, caveat),
    tab="disclosure",
)
