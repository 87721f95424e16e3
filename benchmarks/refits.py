"""Likelihood-ratio attacks that are too slow for a report: they refit a whole generator's model to the synthetic rows.

The attacker also has half of all real people, members and others alike, and attacks the other half.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.real_tables import all_real, read
from synthwidget.density.data.grid import grid_of
from synthwidget.density.data.training import TrainingSet, as_matrix
from synthwidget.density.defaults import synthesis_model
from synthwidget.tables import prepare

# Fits a model to some rows, and gives the log probabilities of everyone in a data set.
Scorer = Callable[[str, pd.DataFrame], np.ndarray]

# 0.1.0's usual model, in one order of columns for all fits. Its scores do not use boosting, so that is left out.
_FIRST_RELEASE = """
import dataclasses, pickle, sys, types
from synthwidget.synthesis import synthesizer as module

rows, people, order = pickle.load(sys.stdin.buffer)
choose, settings = module.choose_order, dataclasses.replace(module.USUAL, rounds=0)
module.choose_order = lambda *given: order or order.extend(choose(*given)) or order
module.validated = lambda fit, *_: types.SimpleNamespace(chain=fit(settings), copied=False)
pickle.dump((module.Synthesizer(progress=False).fit(rows).score_samples(people), order), sys.stdout.buffer)
"""
_orders: dict[str, list[int]] = {}
_models = {}


def first_release(name: str, rows: pd.DataFrame) -> np.ndarray:
    """By the checkout of version 0.1.0 that SYNTHWIDGET_FIRST_RELEASE names."""
    given = pickle.dumps((rows, all_real(name), _orders.get(name, [])))
    folder = os.environ["SYNTHWIDGET_FIRST_RELEASE"]
    done = subprocess.run([sys.executable, "-c", _FIRST_RELEASE], input=given, cwd=folder, stdout=subprocess.PIPE)
    scores, _orders[name] = pickle.loads(done.stdout)
    return scores


def own_model(name: str, rows: pd.DataFrame) -> np.ndarray:
    prepared = prepare({"original": all_real(name), "given": rows})
    chunks = [prepared.tables[each].sample() for each in ("original", "given")]
    people, given = as_matrix(chunks[0])[:, np.argsort(chunks[0].positions)], as_matrix(chunks[1])
    model = _models[name] = _models[name].clone() if name in _models else synthesis_model()
    training = TrainingSet.of(given, list(map(grid_of, prepared.schema.columns, people)))
    return model.fit(training, np.random.default_rng(0)).score_samples(people)


def membership_auc(scorer: Scorer, name: str, synthetic: pd.DataFrame) -> float:
    usual = _usual(scorer, name)
    return float(roc_auc_score(np.arange(len(usual)) < len(read(f"{name}/original")), scorer(name, synthetic) - usual))


@cache
def _usual(scorer: Scorer, name: str) -> np.ndarray:
    """Each person's score under a model of the other half."""
    people = all_real(name)
    first = np.random.default_rng(0).random(len(people)) < 0.5
    return np.where(first, scorer(name, people[~first]), scorer(name, people[first]))
