"""The generator: tables in and out of the model, conditions, imputation and the check for copying."""

from synthwidget.synthesis.synthesizer import Synthesizer

__all__ = ["Synthesizer"]
