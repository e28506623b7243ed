"""What trains an experiment. Here it is plain numpy; the kernel offers faster engines."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from backprop_lab.model.arrays import Array, Rows, quietly
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.training import State, Sums, gradient, loss_from, update

CHUNK_ROWS = 2048  # at a time, which bounds the memory for intermediate values and the time between yields


Trail = list[tuple[State, Sums]]  # states in turn, each with the totals over its next batch


class Engine(Protocol):
    burst: int  # a power of two: how many steps take a few milliseconds, and at least 1

    def train(self, state: State, steps: int, trail: Trail | None = None) -> Job[tuple[State, Array]]:
        """The state after these steps, and the next batch's loss at each state from the first to that.

        Those states are added to `trail`, if one is given.
        """

    def survey(self, theta: Array, rows: Rows) -> Job[Sums]:
        """The totals over these rows."""


EngineFactory = Callable[[Experiment], Engine]


def burst_for(steps_per_burst: float) -> int:
    return 1 << max(0, int(steps_per_burst).bit_length() - 1)


class NumpyEngine:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.burst = min(64, burst_for(1e7 / (experiment.batch_length * experiment.network.parameter_count)))

    def survey(self, theta: Array, rows: Rows) -> Job[Sums]:
        experiment = self._experiment
        sums = Sums.empty(experiment)
        for first in range(0, len(rows), CHUNK_ROWS):
            if first:
                yield
            chunk = rows[first : first + CHUNK_ROWS]
            with quietly():
                sums.add(experiment, theta, experiment.x[chunk].T, experiment.data.targets[chunk].T)
        return sums

    def train(self, state: State, steps: int, trail: Trail | None = None) -> Job[tuple[State, Array]]:
        experiment, losses = self._experiment, np.empty(steps + 1)
        for done in range(steps + 1):
            rows = experiment.batch_rows(state.step)
            sums = yield from self.survey(state.theta, rows)
            if trail is not None:
                trail.append((state, sums))
            losses[done] = loss_from(experiment, state.theta, sums, rows)
            if done < steps:
                with quietly():
                    g = gradient(experiment, state.theta, sums.terms, len(rows))
                    theta, working = update(experiment, state.theta, state.memory, g, state.alpha, state.step)
                state = State(state.step + 1, state.alpha, theta, {k: working[k] for k in state.memory})
        return state, losses


def loss_over(experiment: Experiment, engine: Engine, theta: Array, rows: Rows | None = None) -> Job[float]:
    """L over these rows, or else over all the training rows."""
    rows = experiment.training_rows if rows is None else rows
    return loss_from(experiment, theta, (yield from engine.survey(theta, rows)), rows)


def train_while_finite(engine: Engine, state: State, steps: int) -> Job[tuple[State, Array]]:
    """Like `engine.train`, but it stops short, at the last state whose parameters and loss are finite."""
    end, losses = yield from engine.train(state, steps)
    finite = np.isfinite(losses)
    if finite.all() and end.is_finite():
        return end, losses
    # A parameter that has overflowed never comes back, so halving the range finds the last good state.
    good, bad = state, steps if finite.all() else int(finite.argmin())
    while bad - (done := good.step - state.step) > 1:
        trial, _ = yield from engine.train(good, (bad - done) // 2)
        good, bad = (trial, bad) if trial.is_finite() else (good, trial.step - state.step)
    return good, losses[: good.step - state.step + 1]
