"""Continues histories from their first rows, one row and one column at a time, with every rule kept."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from synthwidget.density.chain.conditional import Conditional
from synthwidget.density.chain.constraints import Constraints
from synthwidget.density.data.cycles import Rates, seasonal_rates, thinned
from synthwidget.density.data.training import TrainingSet, encode
from synthwidget.density.data.values import ValueSet, support
from synthwidget.rules import Order, bounds
from synthwidget.synthesis.histories.context import Layout, Track
from synthwidget.synthesis.histories.memory import NO_LABEL, RECENT, LabelMemory
from synthwidget.synthesis.histories.panel import Structure
from synthwidget.synthesis.histories.transition import Transition

# A row that breaks a rule is drawn so many times in all, and then its history ends.
_ATTEMPTS = 4
# A number that one entity carries is drawn again so many times. Each has free neighbours, so few are left then.
_REDRAWS = 8
_RECALLED = ValueSet(np.zeros(1), np.full(1, float(RECENT)), missing=False)


@dataclass(frozen=True, eq=False)
class Mover:
    """Draws one track's column, once the `known` columns are drawn. Line `gap` has the step of the order.

    Among many labels, the transition only chooses a recent one or none, and `fresh` draws those that are new.
    `rates` thin the draws of a date to the real hours and weekdays.
    """

    training: TrainingSet
    structure: Structure
    known: frozenset[int]
    gap: int
    transition: Transition
    fresh: Conditional | None = None
    rates: Rates = ()

    @property
    def track(self) -> Track:
        return self.transition.question.coding.track

    def fill(self, context: np.ndarray, constraints: Constraints, random: np.random.Generator) -> None:
        column = self.track.column
        propose = partial(self.propose, context, constraints.allowed(column), random)
        constraints.draw(context, thinned(propose, self.rates, random), random)
        self.track.note(context)
        for cycle in (cycle for cycle in self.training.cycles if cycle.source == column):
            context[cycle.column] = cycle.part(context[column])

    def propose(
        self, context: np.ndarray, allowed: ValueSet, random: np.random.Generator, rows: np.ndarray
    ) -> np.ndarray:
        """New values for the histories at some positions."""
        if allowed.single:
            return np.full(len(rows), np.nan if allowed.missing else allowed.low[0])
        column, last = self.track.column, context[self.track.last, rows]
        if not np.array_equal(rows, np.arange(context.shape[1])):
            context = context[:, rows]
        draw = self._labels if isinstance(self.track.memory, LabelMemory) else self._numbers
        drawn = draw(context, allowed, random)
        held = column in self.structure.rising and column in self.structure.falling
        return np.where(np.isnan(drawn + last), drawn, last) if held else drawn

    @cached_property
    def reach(self) -> np.ndarray:
        """The lowest and the highest real step of a number, in units of its grid. Both are NaN if there is none."""
        column = self.track.column
        units = self.training.marginals[column].grid.to_units(self.training.values[column])
        _, steps = self.structure.panel.steps(units)
        return np.array([steps.min(), steps.max()]) if len(steps) else np.full(2, np.nan)

    def calibrated(self, context: np.ndarray, random: np.random.Generator) -> "Mover":
        """With the rates that give a date its real cycles, given the context of some real rows."""
        column = self.track.column
        cycles = [cycle for cycle in self.training.cycles if cycle.source == column]
        propose = partial(self.propose, context, support(self.training.marginals[column]), random)
        return replace(self, rates=seasonal_rates(propose, context.shape[1], cycles, context[column], random))

    def course(self, context: np.ndarray) -> np.ndarray:
        """The least and the most that the earlier rows leave room for, as 2 x rows."""
        column, structure, last = self.track.column, self.structure, context[self.track.last]
        marginal, low, high = self.training.marginals[column], np.full(len(last), -np.inf), np.full(len(last), np.inf)
        if column == structure.order and structure.strict:
            after = np.maximum(marginal.grid.to_values(marginal.grid.to_units(last) + 1), np.nextafter(last, np.inf))
            return np.array([np.fmax(low, after), high])
        if column in structure.rising and not marginal.categorical:
            low = np.fmax(low, last)
        elif column in structure.rising_in_time:
            low = np.where(context[self.gap] > 0, np.fmax(low, last), low)
        if column in structure.falling and not marginal.categorical:
            high = np.fmin(high, last)
        return np.array([low, high])

    def _numbers(self, context: np.ndarray, allowed: ValueSet, random: np.random.Generator) -> np.ndarray:
        column, marginal = self.track.column, self.training.marginals[self.track.column]
        orders = [rule for rule in self.training.rules if isinstance(rule, Order) and rule.among(self.known)]
        (low, high), (least, most) = bounds(orders, column, context), self.course(context)
        limits = np.array([np.maximum(low, least), np.minimum(high, most)])
        # No step is longer than any real one, unless nothing else is left.
        low, high = marginal.grid.to_values(marginal.grid.to_units(context[self.track.last]) + self.reach[:, None])
        near = np.array([np.fmax(limits[0], low), np.fmin(limits[1], high)])
        room = (np.maximum(near[0, :, None], allowed.low) <= np.minimum(near[1, :, None], allowed.high)).any(axis=1)
        limits[:, room] = near[:, room]
        drawn, rows = np.empty(context.shape[1]), np.arange(context.shape[1])
        for attempt in range(_REDRAWS):
            own = context[:, rows] if attempt else context
            values = self.transition.sample(own, allowed, limits[:, rows], random)
            units = marginal.grid.to_units(values)
            # An exact value of a condition, or the last value, may lie between the points of the grid.
            exact = (values == own[self.track.last]) | ~allowed.contains(marginal.grid.to_values(units))
            drawn[rows] = np.where(exact, values, marginal.grid.to_values(units))
            if not len(rows := rows[np.isin(units, marginal.sample_uniques) & ~exact]):
                break
        return drawn

    def _labels(self, context: np.ndarray, allowed: ValueSet, random: np.random.Generator) -> np.ndarray:
        memory, limits = self.track.memory, self.course(context)
        if self.fresh is None or not isinstance(memory, LabelMemory):
            return self.transition.sample(context, allowed, limits, random)
        places = np.nan_to_num(self.transition.sample(context, _RECALLED, limits, random), nan=RECENT).astype(int)
        drawn = memory.recent(context[self.track.block])[places % RECENT, np.arange(len(places))]
        new = (places == RECENT) | np.isnan(drawn)
        drawn[drawn == NO_LABEL] = np.nan
        if (new := new | ~allowed.contains(drawn)).any():
            values = context[: self.training.columns, new]
            drawn[new] = self.fresh.sample(values, encode(values, self.training.marginals), allowed, random)
        return drawn


@dataclass(frozen=True, eq=False)
class Steps:
    training: TrainingSet
    layout: Layout
    movers: tuple[Mover, ...]

    def follow(
        self,
        first: np.ndarray,
        lengths: np.ndarray,
        asked: Mapping[int, ValueSet],
        random: np.random.Generator,
    ) -> np.ndarray:
        """The rows after the `first`, in the order of their places, with each one's entity as a further line.

        A history ends early where no row can follow, as when its dates have reached the last.
        """
        moving = {j: each for j, each in asked.items() if any(mover.track.column == j for mover in self.movers)}
        constraints = [Constraints(self.training, mover.track.column, mover.known, moving) for mover in self.movers]
        found, going = [np.empty((self.layout.columns + 1, 0))], np.ones(len(lengths), dtype=bool)
        for _, entities, context in self.layout.walk(first, lengths):
            rows = np.flatnonzero(going[entities])
            for _ in range(_ATTEMPTS):
                if not len(rows):
                    break
                own = context[:, rows]
                for mover, each in zip(self.movers, constraints, strict=True):
                    mover.fill(own, each, random)
                # A rule may have moved an earlier column that has a condition.
                for track in self.layout.tracks if moving else ():
                    track.note(own)
                context[:, rows] = own
                rows = rows[self._broken(own, moving)]
            going[entities[rows]] = False
            found.append(np.vstack([context[: self.layout.columns], entities])[:, going[entities]])
        return np.hstack(found)

    def _broken(self, context: np.ndarray, asked: Mapping[int, ValueSet]) -> np.ndarray:
        broken = [rule.violations(context[: self.layout.columns]) for rule in self.training.rules]
        broken += [~allowed.contains(context[j]) for j, allowed in asked.items()]
        for mover in self.movers:
            (low, high), values = mover.course(context), context[mover.track.column]
            broken.append((values < low) | (values > high))
        return np.any([np.zeros(context.shape[1], dtype=bool), *broken], axis=0)
