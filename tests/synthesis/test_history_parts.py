"""The parts of the model of histories, against pandas and against numerical derivatives."""

import numpy as np
import pandas as pd
import pytest

from synthwidget.synthesis.histories.inputs import Selector
from synthwidget.synthesis.histories.memory import RECENT, LabelMemory, NumberMemory
from synthwidget.synthesis.histories.network import Choices, Network


def test_a_numbers_memory_has_the_summaries_that_pandas_gives():
    random = np.random.default_rng(0)
    values = np.where(random.random((12, 30)) < 0.2, np.nan, random.integers(5, size=(12, 30)))
    memory = NumberMemory().start(30)
    for row in values:
        NumberMemory().remember(memory, row)
    for found, column in zip(memory.T, values.T, strict=True):
        own = pd.Series(column).dropna()
        steps, last, lately = own.diff().dropna(), own.iloc[-1], own.ewm(alpha=1 / 3, adjust=False).mean().iloc[-1]
        moves = [steps.iloc[-1], steps.abs().mean(), (steps != 0).mean(), steps.min(), steps.max()]
        levels = [own.mean(), lately, steps.mean(), own.min(), own.max()]
        assert found[:14] == pytest.approx(
            [last, last - own.mean(), *moves, *levels, 1 - len(own) / 12, 11 - own.index[-1]]
        )


def test_a_labels_memory_is_a_move_to_front_list():
    kind, places = LabelMemory(tallied=(7.0, -1.0)), []
    memory = kind.start(1)
    for label in [7, 7, 3, np.nan, 7, 3, 3]:
        places += kind.move(memory, np.array([label])).tolist()
        kind.remember(memory, np.array([label]))
    assert places == [RECENT, 0, RECENT, RECENT, 2, 2, 0]
    assert memory[:10, 0] == pytest.approx([3, 3 / 7, 2, 4 / 6, 3, 7, 3, 3 / 7, 3 / 7, 1 / 7])


def test_the_gradient_is_the_slope_of_the_cross_entropy():
    random, sizes, states = np.random.default_rng(0), (3, 5, 4, 10), np.array([0, 3, 1, 2, 2, 0])
    own, shared = random.integers(6, 9, (6, 1, 4)).astype(np.uint16), np.array([[0, 1, 2, 3], [4, 4, 5, 5]], np.uint16)
    choices = Choices(random.normal(size=(6, 3)).astype(np.float32), own, shared, np.float32([[-1, 0, 1, 2]]), 10)
    slope = Network.full(sizes, 0)
    weights = random.normal(0, 0.5, len(slope.parameters)).astype(np.float32)
    Network(sizes, weights).gradient(choices, states, slope)

    def loss(change):
        return -np.log(Network(sizes, weights + change).probs(choices)[np.arange(6), states]).mean()

    numerical = [(loss(each) - loss(-each)) / 2e-3 for each in np.eye(len(weights), dtype=np.float32) / 1000]
    assert slope.parameters == pytest.approx(numerical, abs=2e-3)


def test_selection_passes_over_a_predictor_that_repeats_another():
    strong, weak, noise, error = np.random.default_rng(0).normal(size=(4, 1000))
    context = np.array([strong + weak / 3 + error / 5, noise, strong, strong + noise / 100, weak])
    assert Selector(context, range(5), (), ()).choose([0], [2], [1, 3, 4], 2) == [2, 4]
