"""SynthWidget: the public face of the notebook widget."""

from collections.abc import Mapping
from typing import Any, cast

from synthwidget.errors import InputError
from synthwidget.ranking import Ranking
from synthwidget.report import Report, compare
from synthwidget.ui.widget import Widget


class SynthWidget(Widget):
    """Explore a synthetic table beside the original, in a notebook.

    Takes what `compare` takes, or one Report or Ranking. The traits follow the mouse, and move the view
    when they are set.

    Attributes
    ----------
    tab : str
        The open tab's name in lower case.
    pair : tuple of two columns, or None
        The pair that the Heatmap tab shows in detail. None shows the worst pair.
    where : dict
        The filter. Assign a new dict to change it.
    generator : str or None
        Which table of a Ranking is on screen. None shows the first, until the leaderboard names the best.
    by : "row" or "entity"
        With an entity, whether the tabs count rows or whole histories.
    history : column or None
        The column that the Histories tab follows. None shows the worst.
    targets : tuple of columns
        The outcomes that matter, as `target=` names them. It starts as those.
    measure : "fidelity", "accuracy" or "correlation"
        What the Heatmap tab scores.
    cluster : int or None
        The cluster that the Clusters tab picks out, by its number in `report.clusters.table`.
    """

    def __init__(
        self,
        original: Any,
        synthetic: Any = None,
        *,
        holdout: Any = None,
        kinds: Mapping[Any, str] | None = None,
        target: Any = None,
        analysis: Any = None,
        sensitive: Any = None,
        known: Any = None,
        rules: Any = None,
        entity: Any = None,
        order: Any = None,
        seed: int = 0,
    ) -> None:
        if isinstance(original, Report | Ranking):
            if (
                any(
                    option is not None
                    for option in (synthetic, holdout, kinds, target, analysis, sensitive, known, entity, order)
                )
                or rules is not None
                or seed
            ):
                raise InputError(f"A {type(original).__name__} already has its tables and options. Pass it alone.")
            subject = original
        elif synthetic is None:
            raise InputError("SynthWidget takes two tables, as in SynthWidget(original, synthetic), or one Report.")
        else:
            subject = compare(
                original,
                synthetic,
                holdout=holdout,
                kinds=kinds,
                target=target,
                analysis=analysis,
                sensitive=sensitive,
                known=known,
                rules=rules,
                entity=entity,
                order=order,
                seed=seed,
            )
        super().__init__(subject)

    @property
    def report(self) -> Report:
        """The Report of the subset on screen. By entity, it is that subset's `histories`."""
        return cast(Report, super().report)
