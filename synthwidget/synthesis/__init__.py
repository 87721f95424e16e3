"""The generator: a chain of one-column models, each given the columns before it."""

from synthwidget.synthesis.synthesizer import Synthesizer

__all__ = ["Synthesizer"]
