"""Fits the model of one column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthwidget.density.chain.conditional import Conditional
from synthwidget.density.chain.discretiser import discretise
from synthwidget.density.chain.offsets import Offset, find_relations
from synthwidget.density.chain.predictors import Predictors
from synthwidget.density.chain.settings import Settings
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.trees.boosting import fit_correction
from synthwidget.density.trees.forest import fit_forest
from synthwidget.rules import Determined, Order

# Trends are compared by small forests, which cost a fraction of the real fit and only have to rank them.
_TRIAL_ROWS = 4000
_TRIAL_TREES = 9
# With fewer rows, early stopping would rest on under 50 held-out ones.
_FEWEST_BOOSTED = 500
# Boosting corrects groups of states. More groups would each have fewer rows, and cost time in proportion.
_BOOSTED_CLASSES = 32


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
    min_gains = settings.continuous_min_gains if marginal.continuous else settings.min_gains
    bandwidth = settings.continuous_bandwidth if marginal.continuous else settings.bandwidth * marginal.quantitative

    def fit(trend: Offset, rows: TrainingSet, trees: int) -> tuple[Conditional, np.ndarray, np.ndarray]:
        predictors = Predictors.of(rows, given[: settings.predictors], trend)
        inputs, units = predictors(rows.values, rows.codes), marginal.grid.to_units(rows.values[target])
        discretiser, states = discretise(marginal, units, rows.values, relations.equalities, trend, settings.bins)
        forest = fit_forest(
            inputs, predictors.unordered, states, discretiser.groupings(states), trees, min_gains, random
        )
        return Conditional(target, predictors, discretiser, forest, bandwidth, orders), inputs, states

    trends = [*relations.trends, Offset()]
    if settings.thorough and relations.trends:
        trial = training.take(slice(_TRIAL_ROWS))
        trends = [max(trends, key=lambda trend: fit(trend, trial, _TRIAL_TREES)[0].score)]
    model, inputs, states = fit(trends[0], training, settings.trees)
    if settings.rounds and training.rows >= _FEWEST_BOOSTED and len(inputs):
        classes = model.forest.coarser(_BOOSTED_CLASSES)[0]
        probs = model.out_of_bag_probs(inputs, states, classes)
        unordered = model.predictors.unordered
        early_stopping = settings.continuous_early_stopping or not marginal.continuous
        correction = fit_correction(inputs, unordered, states, classes, probs, settings.rounds, early_stopping, random)
        model = replace(model, correction=correction)
    return model
