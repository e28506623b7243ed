"""The engine for wide layers on big batches, on the desktop: the recorded step as numpy calls."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from backprop_lab.kernel.numpy_calls import numpy_routine
from backprop_lab.kernel.step import Step
from backprop_lab.kernel.tensor import Assignment, Gathered, Stored
from backprop_lab.model.arrays import Array, Rows, quietly
from backprop_lab.model.engine import Trail, burst_for
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.training import State, Sums

CHUNK_VALUES = 2**16  # in one layer's array, which then fits the processor's cache


class RecordedNumpyEngine:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._step = experiment, Step(experiment)
        work = experiment.batch_length * experiment.network.parameter_count
        self.burst = min(1024, max(8, burst_for(1e8 / work)))
        self._chunk = CHUNK_VALUES // max(experiment.network.sizes[1:])
        self._vector = np.zeros(self._step.length)
        self._sums = self._vector[self._step.sums]
        self._ready: tuple[State, Array] | None = None  # a state, and its vector with the sums made
        # glibc hands freed arrays back to the system, which then has to map every page again, unless it has
        # seen a larger block freed. This one makes the model's own numpy up to three times as fast.
        np.empty(2**21)
        self._adding, self._closing = cache(self._adding_routine), cache(self._closing_routines)

    def _recorded(self, part: Callable[..., None], *arguments: object) -> list[Assignment]:
        journal: list[Assignment] = []
        part(Stored(0, self._vector.shape, journal), *arguments)
        return journal

    def _adding_routine(self, length: int, counting: bool) -> Callable[[Array, Array], None]:
        """It leaves one chunk's sums. Training has no use for the last, the count of correct examples."""
        sizes = self._experiment.network.sizes
        x, y = (Gathered(Stored(0, (0, width), []), length) for width in (sizes[0], sizes[-1]))
        added = self._recorded(self._step.add, x, y)
        end = 8 * (self._step.sums.stop - (not counting))
        # Each assignment is sum + term. With only the term, the sums need not be cleared first.
        terms = [(target, total.operands[1]) for target, total in added if target.end <= end]
        return numpy_routine(terms, self._vector, (x, y))

    def _closing_routines(self, count: int) -> list[Callable[[], None]]:
        parts = self._step.note, self._step.move
        return [numpy_routine(self._recorded(part, count), self._vector) for part in parts]

    @cached_property
    def _training_data(self) -> tuple[Array, Array]:
        return self._columns(self._experiment.training_rows)

    def _columns(self, rows: Rows) -> tuple[Array, Array]:
        return self._experiment.x.take(rows, axis=0).T, self._experiment.data.targets.take(rows, axis=0).T

    def _batch(self, step: int) -> tuple[Array, Array]:
        experiment = self._experiment
        if experiment.shuffled:
            return self._columns(experiment.batch_rows(step))
        if experiment.steps_per_epoch == 1:
            return self._training_data
        x, y = self._training_data
        first = step % experiment.steps_per_epoch * experiment.batch_length
        return x[:, first : first + experiment.batch_length], y[:, first : first + experiment.batch_length]

    def _add_up(self, x: Array, y: Array, counting: bool) -> None:
        if x.shape[1] <= self._chunk:
            self._adding(x.shape[1], counting)(x, y)
            return
        total = np.zeros_like(self._sums)
        for first in range(0, x.shape[1], self._chunk):
            self._add_up(x[:, first : first + self._chunk], y[:, first : first + self._chunk], counting)
            total += self._sums
        self._sums[:] = total

    def train(self, state: State, steps: int, trail: Trail | None = None) -> Job[tuple[State, Array]]:
        yield from ()  # only the page needs a step in slices
        vector, losses = self._vector, np.empty(steps + 1)
        summed = self._ready[1] if self._ready and self._ready[0] is state else None
        vector[:] = self._step.vector(state) if summed is None else summed
        with quietly():
            for done in range(steps + 1):
                x, y = self._batch(state.step + done)
                note, move = self._closing(x.shape[1])
                if done or summed is None:
                    self._add_up(x, y, done == steps or trail is not None)
                    note()
                losses[done] = vector[-1]
                if trail is not None:
                    trail.append(self._step.visit(vector.copy()))
                if done < steps:
                    move()
                    vector[1] = state.step + done + 1
        self._ready = self._step.state(vector) if steps else state, vector.copy()
        return self._ready[0], losses

    def survey(self, theta: Array, rows: Rows) -> Job[Sums]:
        yield from ()
        self._vector[:] = self._step.vector(State(0, 0, theta, {}))
        whole = rows is self._experiment.training_rows
        with quietly():
            self._add_up(*(self._training_data if whole else self._columns(rows)), counting=True)
        return Sums(self._sums.copy())
