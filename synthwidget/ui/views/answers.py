"""The verdict as the header and the leaderboard word it, and as answers to the three questions of a release."""

from typing import Literal, TypedDict

from synthwidget.evaluation import Comparison
from synthwidget.evaluation.leaderboard import POOR_SHARE, leaks_elsewhere, share_gap
from synthwidget.findings import Finding
from synthwidget.findings.evidence import Subgroup
from synthwidget.findings.phrases import counted, listing, shares
from synthwidget.metrics.utility.effects.effects import Effects

Tone = Literal["good", "fair", "bad", "plain"]


class VerdictWords(TypedDict):
    fidelity: str
    copying: str
    disclosure: str


class Answer(TypedDict):
    """A few words, the sentence behind them, and the tab that has the details."""

    words: str
    tone: Tone
    text: str
    tab: str


def verdict_words(comparison: Comparison) -> VerdictWords:
    """A segment is never cleared of what the whole table does."""
    verdict, elsewhere = comparison.verdict, leaks_elsewhere(comparison)
    copying, disclosure = (
        "found in the whole table" if part in elsewhere else getattr(verdict, part)
        for part in ("copying", "disclosure")
    )
    return {"fidelity": verdict.fidelity, "copying": copying, "disclosure": disclosure}


def answers(comparison: Comparison) -> list[Answer]:
    """Is it faithful, will analyses hold, and is anyone given away? Summaries of histories settle none of these."""
    if comparison.schema.summarised:
        return []
    faults = [each for each in comparison.findings if each.evidence.question == "fidelity"]
    found = [_faithful(comparison, faults), _analyses(comparison, faults)]
    # The rows that a filter keeps can be faithful to the last, while most of those that it should keep are not there.
    if gap := share_gap(comparison):
        real, made = comparison.kept
        told = f"This filter is met {shares(made, real, 'rows')}."
        if gap >= POOR_SHARE:
            found[0] = _answer("No", "bad", told, "distributions")
        elif found[0]["tone"] == "good":
            found[0] = _answer("Nearly", "fair", told, "distributions")
        else:
            found[0]["text"] += f" {told}"
    if verdict_words(comparison)["copying"].startswith("found"):
        for each in (each for each in found if each["tone"] == "good"):
            each["tone"], each["text"] = "plain", f"{each['text']} Copied rows flatter this answer."
    return [*found, _given_away(comparison)]


def _answer(words: str, tone: Tone, text: str, tab: str) -> Answer:
    return {"words": words, "tone": tone, "text": text, "tab": tab}


def _within(findings: list[Finding]) -> str:
    names = list(dict.fromkeys(name for each in findings for name in (*each.columns[:2], *each.where)))
    return f", in {listing(names)}" if names else ""


def _faithful(comparison: Comparison, faults: list[Finding]) -> Answer:
    fidelity, serious = comparison.verdict.fidelity, [each for each in faults if each.serious]
    if fidelity == "poor":
        text = f"It has {counted(len(serious), 'serious difference')} from the original{_within(serious)}."
        return _answer("No", "bad", text if serious else "Its differences from the original add up.", "heatmap")
    if fidelity == "close":
        text = f"It has {counted(len(faults), 'real but small difference')}{_within(faults)}."
        return _answer("Nearly", "fair", text, "heatmap")
    if fidelity == "indistinguishable":
        return _answer("Yes", "good", "No test tells it from a fresh sample of real data.", "heatmap")
    return _answer("Cannot tell", "plain", "Not every test could be run on these rows.", "heatmap")


def _changes_a_conclusion(finding: Finding) -> bool:
    evidence = finding.evidence
    undone = isinstance(evidence, Subgroup) and evidence.undoes is not None
    return evidence.conclusive or undone or (finding.serious and evidence.tab == "utility")


def _analyses(comparison: Comparison, faults: list[Finding]) -> Answer:
    effects, fidelity = comparison.result(Effects), comparison.verdict.fidelity
    # Another finding may have told the cause of a changed effect, and so taken its place in the list.
    if changed := [each for each in (*faults, *effects.findings) if _changes_a_conclusion(each)]:
        text = f"An analyst would reach a different conclusion{_within(changed)}."
        return _answer("No", "bad", text, "utility")
    if len(terms := effects.shared_table.dropna(subset="changed")):
        text = f"The effect of {listing(list(dict.fromkeys(terms['term'])))} is lost, reversed or invented."
        return _answer("No", "bad", text, "utility")
    if fidelity == "poor":
        text = "No clear effect was found lost or reversed, but the differences are large enough to change a result."
        return _answer("Not all", "bad", text, "utility")
    if effects.reason or effects.problems or fidelity == "not assessed":
        return _answer("Cannot tell", "plain", "Not every model could be fitted and compared.", "utility")
    tested = f"{counted(len(effects.shared_table), 'effect')} in {counted(len(effects.models), 'regression')}"
    if effects.findings:
        return _answer("Mostly", "fair", f"Of {tested}, none is lost or reversed, but sizes differ.", "utility")
    return _answer("Yes, those tested", "good", f"Of {tested}, none is lost, reversed or invented.", "utility")


def _given_away(comparison: Comparison) -> Answer:
    verdict, elsewhere = comparison.verdict, leaks_elsewhere(comparison)
    attacked = "An attacker learns more about the people in the original than about others like them."
    if verdict.copying == "found":
        return _answer("Yes", "bad", "It holds copies of real data.", "similarity")
    if verdict.disclosure == "found":
        return _answer("Yes", "bad", attacked, "disclosure")
    if elsewhere:
        text = "Nothing shows among these rows alone, but the table as a whole gives real people away."
        return _answer("Yes, in the whole table", "bad", text, "similarity")
    if verdict.copying == "not assessed":
        return _answer("Cannot tell", "plain", "The test for copied rows could not clear it.", "similarity")
    if verdict.disclosure == "not assessed":
        text = "No copied rows were found. What else it tells about real people was not measured."
        return _answer("Only partly checked", "plain", text, "disclosure")
    text = "No copied rows, and no attack passed its limit. Another attacker may do better."
    return _answer("No one found", "good", text, "disclosure")
