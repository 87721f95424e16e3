"""Whether a holdout repeats the original, and so is not rows that a generator never saw."""

from synthwidget.cache import cached
from synthwidget.metrics.disclosure.copies import CopyTest
from synthwidget.metrics.disclosure.exact import matches
from synthwidget.metrics.disclosure.proximity import HOLDOUT_SHARE
from synthwidget.metrics.disclosure.risk.holdout import shared_entities
from synthwidget.stats import budget
from synthwidget.stats.rates import RateTest
from synthwidget.tables import Table
from synthwidget.tables.schema import FEWEST_ROWS

# Fewer near copies than this hide among the false positives that a membership attack is allowed, and move no model.
_SPOILING_SHARE = 0.01


@cached
def _copied_share(holdout: Table, original: Table) -> float:
    """The share of a holdout's rows that are copies, whole or not, if the copy test finds any."""
    if min(holdout.units, original.units) < FEWEST_ROWS:
        return 0.0
    test = CopyTest(original, holdout, None, HOLDOUT_SHARE)
    return test.share if test.outcome.rejected else 0.0


def is_reference(holdout: Table, original: Table) -> bool:
    """Whether a holdout may set the copy test's chance level. Even a few copies in it would make as many look normal.

    Among histories it would cost more time to check than it adds.
    """
    return not original.schema.summarised and not _copied_share(holdout, original)


def overlaps(holdout: Table, original: Table) -> bool:
    test = RateTest(matches(holdout, original).unique, matches(original, original).unique, original.clustered)
    if budget.HOLDOUT_OVERLAP.outcome(test.p).rejected:
        return True
    if original.schema.summarised:
        return False
    # Other rows of the same entities are new rows, and the attacks have a better reason to refuse them.
    return _copied_share(holdout, original) > _SPOILING_SHARE and not shared_entities(original, holdout)
