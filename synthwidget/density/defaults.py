"""Which estimator is used. To replace it, return another `JointModel` here."""

from synthwidget.density.chain.model import SequentialModel
from synthwidget.density.chain.settings import DEFAULT, QUICK, QUICK_ATTACK, THOROUGH_ATTACK
from synthwidget.density.estimator import JointModel


def synthesis_model() -> JointModel:
    """The unfitted model that the Synthesizer starts from."""
    return SequentialModel(DEFAULT)


def scoring_model() -> JointModel:
    """An unfitted model that is quick to fit, and only has to score rows."""
    return SequentialModel(QUICK)


def attack_model(thorough: bool) -> JointModel:
    """An unfitted model whose scores follow its rows closely, for telling whom a generator has seen."""
    return SequentialModel(THOROUGH_ATTACK if thorough else QUICK_ATTACK)
