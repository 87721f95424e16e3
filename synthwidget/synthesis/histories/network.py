"""A multilayer perceptron that gives each row a distribution over states, as a conditional logit.

A state's logit is the sum of several outputs, one for each way to describe it: its own number, the wider groups that
it is in, and what it would mean in this row, such as a step of +1 or a return to the label before last. So one output
learns "no change" for every value at once, which a plain softmax would have to learn value by value.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from synthwidget.compiled import njit

# No state is less likely than e^-25 times the likeliest, so that a condition always has one to take.
_LOWEST_LOGIT = -25


@dataclass(frozen=True, eq=False)
class Choices:
    """Some rows' `inputs`, and how a network's so many `outputs` add up to each state's logit.

    `shared` is descriptions x states, for the outputs that count in every row. Its first line is the states' own.
    `own` is rows x descriptions x states. The last outputs weigh the `curves`, which are curves x states.
    """

    inputs: np.ndarray
    own: np.ndarray
    shared: np.ndarray
    curves: np.ndarray
    outputs: int

    def take(self, rows: np.ndarray) -> "Choices":
        return replace(self, inputs=self.inputs[rows], own=self.own[rows])


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of rectified linear units, of some `sizes` from the inputs on, with all their weights in one vector."""

    sizes: tuple[int, ...]
    parameters: np.ndarray

    @classmethod
    def full(cls, sizes: tuple[int, ...], value: float) -> "Network":
        return cls(sizes, np.full(sum((below + 1) * above for below, above in pairwise(sizes)), value, np.float32))

    @cached_property
    def layers(self) -> list[np.ndarray]:
        """Views of each layer's weights, with the biases as the last line."""
        found, start = [], 0
        for below, above in pairwise(self.sizes):
            found.append(self.parameters[start : start + (below + 1) * above].reshape(-1, above))
            start += found[-1].size
        return found

    def probs(self, choices: Choices) -> np.ndarray:
        """Rows x states."""
        return _softmax(self._forward(choices.inputs)[-1], choices)

    def gradient(self, choices: Choices, states: np.ndarray, into: "Network") -> None:
        """Backpropagate the mean cross-entropy of some rows' states."""
        *activations, outputs = self._forward(choices.inputs)
        surplus, error = _softmax(outputs, choices), np.zeros_like(outputs)
        surplus[np.arange(len(states)), states] -= 1
        surplus /= len(states)
        _add_errors(error, surplus, choices.shared, choices.own)
        error[:, -len(choices.curves) :] = surplus @ choices.curves.T
        for below, layer, slope in zip(activations[::-1], self.layers[::-1], into.layers[::-1], strict=True):
            np.matmul(below.T, error, out=slope[:-1])
            slope[-1] = error.sum(axis=0)
            if below is not choices.inputs:
                error = error @ layer[:-1].T
                error *= below > 0

    def _forward(self, inputs: np.ndarray) -> list[np.ndarray]:
        found = [inputs]
        for layer in self.layers:
            sums = found[-1] @ layer[:-1]
            sums += layer[-1]
            found.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        return found


def _softmax(outputs: np.ndarray, choices: Choices) -> np.ndarray:
    probs = outputs[:, -len(choices.curves) :] @ choices.curves
    _add_logits(probs, outputs, choices.shared, choices.own)
    np.exp(probs, out=probs)
    probs /= probs.sum(axis=1, keepdims=True)
    return probs


@njit(cache=True, nogil=True, fastmath=True)
def _add_logits(logits: np.ndarray, outputs: np.ndarray, shared: np.ndarray, own: np.ndarray) -> None:
    """Each row's largest logit becomes 0."""
    for row in range(len(outputs)):
        line, output = logits[row], outputs[row]
        for way in range(len(shared) + own.shape[1]):
            places = shared[way] if way < len(shared) else own[row, way - len(shared)]
            for state in range(len(line)):
                line[state] += output[places[state]]
        top = line.max()
        for state in range(len(line)):
            line[state] = max(line[state] - top, np.float32(_LOWEST_LOGIT))


@njit(cache=True, nogil=True, fastmath=True)
def _add_errors(errors: np.ndarray, surplus: np.ndarray, shared: np.ndarray, own: np.ndarray) -> None:
    for row in range(len(errors)):
        line, error = surplus[row], errors[row]
        for way in range(len(shared) + own.shape[1]):
            places = shared[way] if way < len(shared) else own[row, way - len(shared)]
            for state in range(len(line)):
                error[places[state]] += line[state]
