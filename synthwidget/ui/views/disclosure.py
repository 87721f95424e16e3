"""The Disclosure tab: each attack in a plain sentence, the ROC curve, and the risk by column. It holds no row."""

from typing import Any, TypedDict

from synthwidget.evaluation import Comparison
from synthwidget.findings import sentence, thresholds
from synthwidget.findings.phrases import listing
from synthwidget.findings.thresholds import FALSE_POSITIVE_RATE, Threshold
from synthwidget.metrics.disclosure.risk.attributes import TOLERANCE
from synthwidget.metrics.disclosure.risk.disclosure import Disclosure, caveat
from synthwidget.metrics.disclosure.risk.evidence import AttributesGuessed, MembersTold, SingledOut
from synthwidget.ui.views.plain import numbers
from synthwidget.ui.views.tab import Tab

_COPIED = "No figure here is surely above its limit, but the table copies real data, and that gives those people away."

_NARROWER = " Naming the sensitive columns narrows their intervals."

_MEANINGS = {
    "AUC": "How often a member looks more like one than a non-member does.",
    "Excess risk": "The share of members given away, of those on whom the attack would otherwise fail.",
}


class RiskFigure(TypedDict):
    """A figure with its interval, beside what `chance` gives and the `limit` that it must surely exceed to be found."""

    name: str
    value: float
    low: float
    high: float
    chance: float
    limit: float
    percent: bool
    meaning: str


class RiskAnswer(TypedDict):
    title: str
    question: str
    status: str
    sentence: str
    figures: list[RiskFigure]


class ColumnRisk(TypedDict):
    members: float
    holdout: float
    excess: RiskFigure


class RocCurve(TypedDict):
    """`point` is the true-positive rate that is reported, at its own false-positive `rate`."""

    false_positives: list[float]
    true_positives: list[float]
    rate: float
    point: RiskFigure
    method: str


class Attacks(TypedDict):
    answers: list[RiskAnswer]
    curve: RocCurve
    columns: list[ColumnRisk]
    guessing: str
    basis: str


class DisclosureView(TypedDict):
    """`attacks` is None where nothing could be measured, and the `sentence` then says why. `status` colours it."""

    status: str
    sentence: str
    attacks: Attacks | None


def disclosure(comparison: Comparison) -> DisclosureView:
    result = comparison.result(Disclosure)
    attacks = None if result.reason else _attacks(result, comparison)
    if result.found:
        status, words = (
            "found",
            f"The synthetic table gives away people in {'this subset' if comparison.filters else 'the original'}.",
        )
    elif result.unassessed:
        status, words = "not assessed", f"Disclosure was not assessed. {result.unassessed}"
    elif comparison.verdict.copying == "found":
        status, words = "found", _COPIED
    else:
        status, words = "none found", f"No disclosure was found. {caveat(result)}"
    return {"status": status, "sentence": words, "attacks": attacks}


def _attacks(result: Disclosure, comparison: Comparison) -> Attacks:
    told, singled, lines = result.membership, result.singling_out, result.attributes.to_dict("records")
    area = _figure("AUC", told.auc, *told.auc_interval, 0.5, thresholds.MEMBERSHIP_AUC, as_percent=False)
    rate = _figure("Members picked out", told.tpr, *told.tpr_interval, FALSE_POSITIVE_RATE, thresholds.MEMBERSHIP_TPR)
    worst, found = lines[0], tuple(line["column"] for line in lines if line["found"])

    def answer(title: str, question: str, bad: bool, evidence: Any, *figures: RiskFigure) -> RiskAnswer:
        # A real risk that is not surely above its limit is neither found nor nothing.
        some = any(figure["low"] > figure["chance"] for figure in figures)
        status = "found" if bad else "above chance" if some else "not assessed" if result.doubt else "none found"
        words = sentence(evidence, comparison.schema.noun)
        return {"title": title, "question": question, "status": status, "sentence": words, "figures": list(figures)}

    unsure = not (found or comparison.knowledge.sensitive) and any(
        line["high"] > thresholds.EXCESS_RISK.limit for line in lines
    )
    known = listing(result.known, 8) if result.known else "all the other columns"
    return {
        "answers": [
            answer(
                "Membership",
                "Can one tell that a person was in the original?",
                told.found,
                MembersTold(told.auc, told.tpr),
                rate,
                area,
            ),
            answer(
                "Attributes",
                "Are members’ values easier to guess than others’?",
                bool(found),
                AttributesGuessed(found or (worst["column"],), worst["members"], worst["holdout"]),
                _excess("Excess risk", worst),
            ),
            answer(
                "Singling out",
                "Does a synthetic row describe one person alone?",
                singled.found,
                SingledOut(singled.members, singled.holdout),
                _excess("Excess risk", vars(singled)),
            ),
        ],
        "curve": {
            "false_positives": numbers(told.false_positive_rates, 6),
            "true_positives": numbers(told.true_positive_rates, 6),
            "rate": FALSE_POSITIVE_RATE,
            "point": rate,
            "method": str(told.tpr_method),
        },
        "columns": [
            {
                "members": float(line["members"]),
                "holdout": float(line["holdout"]),
                "excess": _excess(str(line["column"]), line),
            }
            for line in lines
        ],
        "guessing": f"Each is guessed from {known}. A number or date is right within {100 * TOLERANCE:g} percentiles."
        + _NARROWER * unsure,
        "basis": "Measured on {:,} members, who are {noun} of the original, and {:,} non-members from the holdout, "
        "whom the generator never saw.{why}".format(
            *result.people, noun=comparison.schema.unit_noun, why=f" {result.note}" if result.matched else ""
        ),
    }


def _excess(name: str, risk: dict[Any, Any]) -> RiskFigure:
    return _figure(name, risk["excess"], risk["low"], risk["high"], 0, thresholds.EXCESS_RISK)


def _figure(
    name: str, value: float, low: float, high: float, chance: float, limit: Threshold, as_percent: bool = True
) -> RiskFigure:
    value, low, high = map(float, (value, low, high))
    return RiskFigure(
        name=name,
        value=value,
        low=low,
        high=high,
        chance=chance,
        limit=limit.limit,
        percent=as_percent,
        meaning=_MEANINGS.get(name, ""),
    )


TAB = Tab(working="Attacking the synthetic table", aggregates={"disclosure": disclosure}, switches=False)
