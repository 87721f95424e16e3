"""The Ranking tab: the leaderboard, and each table's line of it while the others are still being judged."""

from typing import Any, TypedDict

from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.evaluation.leaderboard import COLUMNS, share_gap
from synthwidget.evaluation.leaderboard import standing as leaderboard_line
from synthwidget.ui.views.answers import VerdictWords, verdict_words
from synthwidget.ui.views.plain import Both, both, number
from synthwidget.ui.views.tab import Tab

# Each table's expected fidelity depends on its size. One line stands for them all while they differ by less than
# this, which is the last digit of the plot's axis.
_SAME_EXPECTED = 0.01


class ScoreColumn(TypedDict):
    """A column of the leaderboard, and its key in each Standing's `scores`."""

    key: str
    name: str
    percent: bool


class Standing(TypedDict):
    """`shares` are each table's rows in the filter, and `misshared` is whether they differ beyond chance."""

    words: VerdictWords
    shares: Both[float]
    misshared: bool
    fidelity: float | None
    expected: float | None
    scores: dict[str, float | None]


class PlacedStanding(Standing):
    name: str
    place: str


class RankingView(TypedDict):
    """The tables, best first, and the expected fidelity if one fits them all."""

    standings: list[PlacedStanding]
    expected: float | None


def score_columns(comparison: Comparison) -> list[ScoreColumn]:
    return [
        {"key": key, "name": score.name, "percent": score.percent}
        for key, (metric, score) in COLUMNS.items()
        if metric in comparison.metrics
    ]


def standing(comparison: Comparison) -> Standing:
    line = leaderboard_line(comparison)
    return {
        "words": verdict_words(comparison),
        "shares": both(*comparison.kept),
        "misshared": share_gap(comparison) > 0,
        "fidelity": number(line["fidelity"]),
        "expected": number(line["expected"]),
        "scores": {key: number(line[key]) for key in COLUMNS if key in line},
    }


def ranking(leaderboard: Leaderboard[Any]) -> RankingView:
    table = leaderboard.table
    agreed = table["expected"].max() - table["expected"].min() < _SAME_EXPECTED
    return {
        "standings": [
            {
                "name": str(name),
                "place": f"{line['rank']}{' (tie)' if line['tied'] else ''}",
                **standing(leaderboard[str(name)]),
            }
            for name, line in table.to_dict("index").items()
        ],
        "expected": number(table["expected"].median()) if agreed else None,
    }


TAB = Tab(
    working="Comparing the tables",
    of_columns={"standing": standing},
    of_leaderboard={"ranking": ranking},
    slow=("standing",),
    applies=lambda subject: isinstance(subject, Leaderboard),
    switches=False,
)
