"""Trains networks by Adam with decoupled weight decay (Loshchilov and Hutter, arXiv:1711.05101).

Training stops when held-out entities stop gaining. Held-out rows would not do: a network that has learned an entity
by heart predicts its other rows well.
"""

import numpy as np

from synthwidget.compiled import njit
from synthwidget.synthesis.histories.network import Choices, Network

# These settings were chosen by the likelihood of held-out entities, on six panels of 500 to 130,000 rows.
# The hidden layers below so many rows, and from there up.
_MANY_ROWS, _NARROW, _WIDE = 5000, (64, 32), (128, 64)
_RATE, _BATCH = 0.005, (32, 256)
# Passes over the rows. A small table may take more, up to so many updates.
_EPOCHS, _FEWEST_UPDATES = 12, 1000
# Weight decay is this much at 100,000 rows, and grows by this power of their scarcity.
_DECAY, _DECAY_POWER = 0.15, 0.65
# A single state has few rows, so below this many in all its own output learns more slowly than those that it shares.
_STATE_ROWS, _SLOWEST = 20_000, 0.1
# Held-out rows are scored so many times, and training stops after so many scores with no new best.
_CHECKS, _PATIENCE = 50, 6
# One part of the entities is held out: a fifth, or less if that still has so many rows.
_FOLDS, _HELD_OUT_ROWS = (5, 25), 3000
# Small tables get a network for each fold, as far as this many rows in all allow. Their mean is steadier than one.
_ENSEMBLE_ROWS = 15_000


def fit_networks(
    choices: Choices, states: np.ndarray, entities: np.ndarray, random: np.random.Generator
) -> tuple[Network, ...]:
    """Networks whose mean predicts the states. The rows' `entities` are numbered at random."""
    units, folds = np.unique(entities, return_inverse=True)[1], int(np.clip(len(states) // _HELD_OUT_ROWS, *_FOLDS))
    units = units if units.max() + 1 >= folds else np.arange(len(states))
    # With only one state there is nothing to learn, and with a single row nothing to check it on.
    members = min(max(_ENSEMBLE_ROWS // len(states), 1), _FOLDS[0], len(states)) * bool(np.ptp(states))
    found = tuple(_fit(choices, states, units % folds == fold, random) for fold in range(members))
    return found or (_untrained(choices, states, random),)


def _untrained(choices: Choices, states: np.ndarray, random: np.random.Generator) -> Network:
    """One that gives every row the states' shares."""
    hidden = _WIDE if len(states) >= _MANY_ROWS else _NARROW
    network, count = Network.full((choices.inputs.shape[1], *hidden, choices.outputs), 0), choices.shared.shape[1]
    for layer in network.layers[:-1]:
        layer[:-1] = random.normal(0, len(layer) ** -0.5, layer[:-1].shape)
    network.layers[-1][-1, :count] = np.log(np.bincount(states, minlength=count) + 0.5)
    return network


def _fit(choices: Choices, states: np.ndarray, held_out: np.ndarray, random: np.random.Generator) -> Network:
    used, checked = np.flatnonzero(~held_out), np.flatnonzero(held_out)[: 2 * _HELD_OUT_ROWS]
    network, check = _untrained(choices, states[used], random), choices.take(checked)
    slope, decay, pace = (Network.full(network.sizes, value) for value in (0, 0, 1))
    for layer in decay.layers:
        layer[:-1] = _DECAY * (1e5 / max(len(used), _BATCH[1])) ** _DECAY_POWER
    if len(choices.shared) > 1:
        pace.layers[-1][:, : choices.shared.shape[1]] = np.clip(len(used) / _STATE_ROWS, _SLOWEST, 1)
    # The weights that are kept are a moving average of the updates' (Polyak averaging).
    mean, moments = Network(network.sizes, network.parameters.copy()), np.zeros((2, len(slope.parameters)), np.float32)
    batch = int(np.clip(len(used) // 8, *_BATCH))
    updates = max(_EPOCHS * len(used) // batch, _FEWEST_UPDATES)
    waiting, scores, best = used[:0], [], mean.parameters.copy()
    for update in range(1, updates + 1):
        rows, waiting = np.split(waiting if len(waiting) >= batch else random.permutation(used), [batch])
        network.gradient(choices.take(rows), states[rows], slope)
        # Steady for about half of the updates, and then falling to a tenth.
        rate = _RATE * min(1, 2.1 - 2 * update / updates)
        _adam(
            network.parameters,
            mean.parameters,
            slope.parameters,
            moments,
            decay.parameters,
            pace.parameters,
            rate,
            update,
        )
        if update % (updates // _CHECKS) == 0:
            # The floor keeps one row of a state that no other entity has from deciding.
            scores.append(np.log(mean.probs(check)[np.arange(len(checked)), states[checked]] + 1e-4).mean())
            if (since := len(scores) - 1 - int(np.argmax(scores))) == 0:
                best = mean.parameters.copy()
            elif since >= _PATIENCE:
                break
    return Network(network.sizes, best)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _adam(
    parameters: np.ndarray,
    mean: np.ndarray,
    slope: np.ndarray,
    moments: np.ndarray,
    decay: np.ndarray,
    pace: np.ndarray,
    rate: float,
    update: int,
) -> None:
    """One update, in place, with moments that forget at 0.9 and 0.99. The mean spans a tenth of the updates so far."""
    single, first, second = np.float32, moments[0], moments[1]
    step, shrink = single(rate * np.sqrt(1 - 0.99**update) / (1 - 0.9**update)), single(rate)
    newest = single(max(10 / (update + 9), 0.002))
    for i in range(len(parameters)):
        # The trace keeps a dead unit's moments from becoming subnormal, which is very slow.
        first[i] += single(0.1) * (slope[i] - first[i]) + single(1e-20)
        second[i] += single(0.01) * (slope[i] * slope[i] - second[i]) + single(1e-20)
        change = step * pace[i] * first[i] / (np.sqrt(second[i]) + single(1e-6)) + shrink * decay[i] * parameters[i]
        parameters[i] += single(1e-18) - change
        mean[i] += newest * (parameters[i] - mean[i])
