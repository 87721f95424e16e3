"""The chain's hyperparameters: how much work a fit is given, and how much it is smoothed."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    # With trees, each column is a probability forest of so many, in threes. A forest is quick and remembers its rows,
    # which suits scores and attacks. With none, it is nested dichotomies, whose draws can be released.
    trees: int = 0
    # These two trade time for detail.
    predictors: int = 24
    bins: int = 128
    # Dichotomies have at most so many bins for the root of the rows. Each bin's share tells of its own rows.
    bins_per_root: float = 1.0
    # Whether to look for sums, products and rules, and to try each trend.
    thorough: bool = True
    # The log-likelihood that a boosted tree's split must gain, and a step in a number's histogram.
    min_gain: float = 2.0
    block_gain: float = 2.0
    # The share by which a regression's terms must be clearer than they otherwise would.
    caution: float = 0.0


DEFAULT = Settings()
# For a table whose relations the default would miss, if that proves safe.
SHARP = replace(DEFAULT, min_gain=0, block_gain=1, caution=-0.6, bins_per_root=3)
# No setting is safe for every table: the Synthesizer goes down this ladder until its attack fails.
SMOOTHER = (
    replace(DEFAULT, min_gain=6, block_gain=5, caution=0.5),
    replace(DEFAULT, min_gain=15, block_gain=8, caution=1.5, bins=24),
)
# For scoring alone, where a report is waiting and the scores only have to rank rows.
QUICK = Settings(trees=6, predictors=10, bins=32, thorough=False)
# For membership attacks, which look for fine detail: a first look, and a closer one if that sees anything.
QUICK_ATTACK = replace(QUICK, bins=128)
THOROUGH_ATTACK = replace(QUICK_ATTACK, trees=12)
