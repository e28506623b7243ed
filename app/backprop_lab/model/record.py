"""The record of one step: every number that tables, pictures, challenges and the checker read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from backprop_lab.model.arrays import Array, Rows, quietly
from backprop_lab.model.backprop import Pass, backpropagate, forward
from backprop_lab.model.engine import Engine, NumpyEngine, Trail
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job, finish
from backprop_lab.model.network import Layer
from backprop_lab.model.optimisers import Working
from backprop_lab.model.quantities import Quantity, parse
from backprop_lab.model.training import State, Sums, first_state, gradient, loss_from, update

BLOCK_ROWS = 32  # intermediate values are made a block at a time, and only for rows that are asked for
NUMPY_WORK = 20_000  # rows × parameters below which numpy is quick enough, and nothing need be compiled


@dataclass(frozen=True, eq=False)
class Record:
    """It holds the sums over the data. What follows from them is worked out when it is first read."""

    experiment: Experiment
    state: State
    of_batch: Sums  # what the next update learns from
    survey: Callable[[Rows], Sums]  # for the training rows, or those held out

    @cached_property
    def _of_training(self) -> Sums:
        experiment = self.experiment
        return self.of_batch if experiment.steps_per_epoch == 1 else self.survey(experiment.training_rows)

    @cached_property
    def _of_held_out(self) -> Sums:
        return self.survey(self.experiment.held_rows)

    @cached_property
    def loss(self) -> float:
        """Over all the training rows."""
        return loss_from(self.experiment, self.state.theta, self._of_training, self.experiment.training_rows)

    @cached_property
    def held_out_loss(self) -> float | None:
        rows = self.experiment.held_rows
        return loss_from(self.experiment, self.state.theta, self._of_held_out, rows) if len(rows) else None

    @property
    def correct(self) -> int:
        return int(self._of_training.correct[0])

    @property
    def held_out_correct(self) -> int:
        return int(self._of_held_out.correct[0]) if len(self.experiment.held_rows) else 0

    @cached_property
    def batch(self) -> Rows:
        return self.experiment.batch_rows(self.state.step)

    @cached_property
    def gradient(self) -> Array:
        """Of the batch."""
        return self._gradient(self.of_batch, self.batch)

    @cached_property
    def full_gradient(self) -> Array:
        return self._gradient(self._of_training, self.experiment.training_rows)

    @quietly()
    def _gradient(self, sums: Sums, rows: Rows) -> Array:
        g: Array = gradient(self.experiment, self.state.theta, sums.terms, len(rows))
        return g

    @cached_property
    @quietly()
    def _update(self) -> tuple[Array, Working]:
        state = self.state
        return update(self.experiment, state.theta, state.memory, self.gradient, state.alpha, state.step)

    @property
    def new(self) -> Array:
        return self._update[0]

    @property
    def working(self) -> Working:
        return self._update[1]

    @cached_property
    def _blocks(self) -> dict[int, Pass]:
        return {}

    @cached_property
    def layers(self) -> dict[int, Layer]:
        return self.experiment.network.layers(self.state.theta)

    def example(self, k: int) -> tuple[Pass, int]:
        """The pass that holds example k, counted from 1, and its column there."""
        block, column = divmod(k - 1, BLOCK_ROWS)
        if block not in self._blocks:
            if len(self._blocks) > 64:
                self._blocks.clear()
            experiment, rows = self.experiment, slice(block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS)
            x, y = experiment.x[rows].T, experiment.data.targets[rows].T
            with quietly():
                self._blocks[block] = backpropagate(experiment.network, self.layers, x, y)
        return self._blocks[block], column

    def outputs(self, x: Array) -> Array:
        """ŷ for any inputs, one row each."""
        net, outputs = self.experiment.network, []
        with quietly():
            for first in range(0, len(x), 2048):
                outputs.append(forward(net, self.layers, x[first : first + 2048].T)[1][net.depth].T)
        return np.concatenate(outputs)

    def __getitem__(self, q: Quantity | str) -> float:
        if isinstance(q, str):
            q = parse(q, self.experiment)
        if q.k:
            return self._of_example(q)
        if q.layer:
            return float(self._of_parameters(q.kind).item(self.experiment.network.index(q.layer, q.j, q.i)))
        if q.kind == "squares":
            with quietly():
                return float((self.experiment.network.is_weight * self.state.theta**2).sum())
        if q.kind == "rate":
            return float(self.experiment.schedule.rate(self.state.alpha, self.state.step))
        step = self.state.step
        return (
            self.loss if q.kind == "L" else {"step": step, "t": step + 1, "alpha": self.state.alpha}[q.kind]
        )

    def _of_parameters(self, kind: str) -> Array:
        match kind:
            case "value":
                return self.state.theta
            case "gradient":
                return self.gradient
            case "new":
                return self.new
        return self.state.memory[kind[4:]] if kind.startswith("old_") else self.working[kind]

    def _of_example(self, q: Quantity) -> float:
        found, column = self.example(q.k)
        values: Array
        match q.kind:
            case "term":
                source = found.a[q.layer - 1].item(q.i - 1, column) if q.i else 1.0
                return float(found.delta[q.layer].item(q.j - 1, column) * source)
            case "y":
                return float(self.experiment.data.targets[q.k - 1, q.j - 1])
            case "x" | "yhat":
                values = found.a[0 if q.kind == "x" else len(found.z)]
            case "e" | "loss":
                values = getattr(found, q.kind)
            case _:
                values = getattr(found, q.kind)[q.layer]
        return float(values.item(q.j - 1, column))


def handy_engine(experiment: Experiment, engine: Engine) -> Engine:
    """For a single pass over the data: numpy if that is small, so that nothing need be compiled."""
    small = len(experiment.data) * experiment.network.parameter_count < NUMPY_WORK
    return NumpyEngine(experiment) if small else engine


def _batch_sums(engine: Engine, state: State) -> Job[Sums]:
    """The very ones that the engine's next step will use."""
    trail: Trail = []
    yield from engine.train(state, 0, trail)
    return trail[0][1]


def recording(experiment: Experiment, state: State, engine: Engine) -> Job[Record]:
    """Make every pass over the data now, a slice at a time, so that reading the record never takes long."""
    engine, held = handy_engine(experiment, engine), experiment.held_rows
    whole = batch = yield from _batch_sums(engine, state)
    if experiment.steps_per_epoch > 1:
        whole = yield from engine.survey(state.theta, experiment.training_rows)
    aside = (yield from engine.survey(state.theta, held)) if len(held) else whole
    return Record(experiment, state, batch, lambda rows: aside if rows is held else whole)


def record_of(experiment: Experiment, state: State | None = None, engine: Engine | None = None) -> Record:
    """The record of a state, or of the start. A pass that only some numbers need waits until one is read."""
    state, engine = state or first_state(experiment), engine or NumpyEngine(experiment)
    batch = finish(_batch_sums(engine, state))
    return Record(experiment, state, batch, lambda rows: finish(engine.survey(state.theta, rows)))
