"""Fits the model of one column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthwidget.density.chain.calibration import fit_tilt
from synthwidget.density.chain.conditional import Conditional
from synthwidget.density.chain.discretiser import discretise
from synthwidget.density.chain.labels import Centres, centres, label_means
from synthwidget.density.chain.offsets import Offset, find_relations
from synthwidget.density.chain.predictors import Derived, Predictors, derived_from
from synthwidget.density.chain.settings import Settings
from synthwidget.density.chain.smoothing import smoothing_weights, with_true_tails
from synthwidget.density.data.marginal import Marginal
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.trees.dichotomies import Dichotomies, fit_dichotomies
from synthwidget.density.trees.forest import Forest, fit_forest
from synthwidget.density.trees.linear import Terms
from synthwidget.rules import Determined, Order

# Trends are compared on so many rows, which cost a fraction of a large fit and only have to rank them.
_TRIAL_ROWS = 3000
# A number with so few values is often a code, and each halving gets a regression of its own, as for labels.
_FEW_VALUES = 3


def fit_conditional(
    training: TrainingSet,
    target: int,
    given: Sequence[int],
    settings: Settings,
    random: np.random.Generator,
    incomplete: Sequence[int] = (),
) -> Conditional:
    """Model a column on those `given` that matter most. `incomplete` ones may be unknown in a draw."""
    given, marginal = training.by_association(target, given), training.marginals[target]
    complete = [column for column in given if column not in incomplete]
    rules = [rule for rule in training.rules if target in rule.columns]
    if any(isinstance(rule, Determined) and rule.dependent == target for rule in rules):
        # Its values are then a list to look up, such as the price of each product.
        marginal = replace(marginal, spikes=np.union1d(marginal.spikes, marginal.distinct[marginal.counts > 1]))
    # A term of a sum may be only weakly associated with it, so the search goes beyond the trees' predictors.
    numbers = [column for column in complete if not training.marginals[column].categorical][: 2 * settings.predictors]
    relations = find_relations(training.values, target, numbers, training.marginals, settings.thorough)
    orders = tuple(rule for rule in rules if isinstance(rule, Order) and rule.among([*complete, target]))
    columns = given[: settings.predictors]
    derived: list[Derived] = []
    if not settings.trees:
        derived = [*derived_from(training, columns), *label_means(training, target, complete)]

    def fit(trend: Offset, rows: TrainingSet) -> tuple[Conditional, float]:
        predictors = Predictors.of(rows, columns, [trend, *derived] if trend.columns else derived)
        return _fit_states(rows, target, marginal, predictors, relations.equalities, trend, settings, random)

    centred = centres(training, target, complete) if settings.thorough else []
    trends = [*relations.trends, *centred, Offset()]
    if settings.thorough and len(trends) > 1:
        trial = training.take(slice(_TRIAL_ROWS))
        # Akaike's criterion charges for each centre, as it does for the rest of a model.
        charges = [len(each.medians.labels) / training.rows if isinstance(each, Centres) else 0 for each in trends]
        trends = [trends[np.argmax([fit(trend, trial)[1] for trend in trends] - np.array(charges))]]
    return replace(fit(trends[0], training)[0], orders=orders)


def _fit_states(
    training: TrainingSet,
    target: int,
    marginal: Marginal,
    predictors: Predictors,
    equalities: Sequence[Offset],
    trend: Offset,
    settings: Settings,
    random: np.random.Generator,
) -> tuple[Conditional, float]:
    """The model without its rules, and the log probability to expect of a fresh row."""
    values, units = training.values, marginal.grid.to_units(training.values[target])
    bins = settings.bins if settings.trees else min(settings.bins, int(settings.bins_per_root * training.rows**0.5) + 1)
    discretiser, states = discretise(marginal, units, values, equalities, trend, bins)
    inputs, groupings = predictors(values, training.codes), discretiser.groupings(states)
    classifier: Dichotomies | Forest
    tilt = None
    if settings.trees:
        classifier, score = fit_forest(inputs, predictors.unordered, states, groupings, settings.trees, random)
    else:
        discretiser = with_true_tails(discretiser, units, values, states)
        terms = Terms.of(inputs, predictors.levels(values, inputs), training.columns, settings.caution)
        ordered = not marginal.categorical and len(marginal.distinct) > _FEW_VALUES
        gaps = discretiser.gaps() if ordered else None
        # A number's weak effects are left to the tilt, which needs one coefficient for each and not one a part.
        clear = replace(terms, strict=ordered and settings.caution >= 0)
        classifier, score = fit_dichotomies(
            inputs, predictors.unordered, clear, states, discretiser.parts(), gaps, settings.min_gain, random
        )
        if ordered and not discretiser.is_long_list:
            counts = np.bincount(states, minlength=len(discretiser.low))
            classifier = replace(classifier, weights=smoothing_weights(discretiser, counts, settings.block_gain))
            tilt = fit_tilt(classifier, terms, discretiser, inputs, values, states)
    model = Conditional(target, predictors, discretiser, classifier, groupings, (), tilt)
    return model, score - classifier.prior @ np.log(discretiser.points)
