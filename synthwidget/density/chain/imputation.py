"""Sequential stochastic imputation: draws each column's missing cells given whatever else their rows hold."""

from dataclasses import replace

import numpy as np

from synthwidget.density.chain.constraints import Constraints
from synthwidget.density.chain.factorisation import Chain, fill_column
from synthwidget.density.chain.fitting import fit_conditional
from synthwidget.density.data.binning import UNKNOWN
from synthwidget.density.data.training import encode
from synthwidget.density.estimator import Step

# Pattern submodels: rows get separate models by which of a column's closest predictors they have. Three make at most
# eight fits a column.
_RELATIVES = 3
# More would average more turns, and cost time in proportion.
_TREES = 24


def impute_sequentially(chain: Chain, values: np.ndarray, random: np.random.Generator, step: Step) -> np.ndarray:
    """A copy of `values`, which are the chain's first columns, with every missing cell drawn."""
    training, order, values = chain.training, [j for j in chain.order if j < len(values)], values.copy()
    # A forest can do without a predictor: at its splits a row takes a random turn, and the trees average those out.
    settings = replace(chain.settings, trees=_TREES)
    codes = np.where(np.isnan(values), UNKNOWN, encode(values, training.marginals[: len(values)])).astype(np.uint8)
    for target in order:
        marginal, rows = training.marginals[target], np.flatnonzero(np.isnan(values[target]))
        if len(rows) and len(marginal.distinct):
            known = ~np.isnan(training.values[target])
            examples = training if known.all() else training.take(known)
            others = training.by_association(target, training.with_parts(order))
            lacking = np.isnan(values[others[:_RELATIVES]][:, rows])
            patterns = 2 ** np.arange(len(lacking)) @ lacking
            for pattern in np.unique(patterns):
                alike = rows[patterns == pattern]
                gaps = np.isnan(values[:, alike]).mean(axis=1)
                given = [column for column in others if gaps[column] < 1]
                model = fit_conditional(examples, target, given, settings, random, np.flatnonzero(gaps).tolist())
                own, own_codes = values[:, alike], codes[:, alike]
                constraints = Constraints(training, target, range(len(values)), {}, unfinished=True)
                fill_column(model, constraints, own, own_codes, random)
                values[:, alike], codes[:, alike] = own, own_codes
        step()
    return values
