"""An experiment: everything that decides a run before its first step."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from backprop_lab.model.arrays import Array, Rows, frozen
from backprop_lab.model.data import Data
from backprop_lab.model.datasets import gate
from backprop_lab.model.errors import Refusal
from backprop_lab.model.losses import LOSSES
from backprop_lab.model.network import Network, flatten
from backprop_lab.model.schedules import Schedule
from backprop_lab.model.shuffle import orders
from backprop_lab.model.starts import seeded_start

STANDARD_START = flatten([([[1, 0], [0, 1]], [0, 0]), ([[1, 1]], [0])])


@dataclass(frozen=True, eq=False)
class Experiment:
    """The defaults are the XOR page."""

    network: Network = field(default_factory=Network)
    data: Data = field(default_factory=lambda: gate("xor"))
    start: Array = field(default_factory=lambda: STANDARD_START)
    optimiser: str = "sgd"
    learning_rate: float = 0.1
    schedule: Schedule = field(default_factory=Schedule)
    batch_size: int | None = None
    shuffle: bool = False
    l2: float = 0.0
    train_biases: bool = True
    holdout: float = 0.0  # the share of the rows that is kept out of training
    standardise: bool = False
    init: str = "uniform"
    seed: int = 0  # of a drawn start, and of the shuffle

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", frozen(self.start))
        net, targets = self.network, self.data.targets
        for key, end, stated, given in (
            ("inputs", "input", net.sizes[0], self.data.inputs.shape[1]),
            ("targets", "output", net.sizes[-1], targets.shape[1]),
        ):
            if stated != given:
                plural = "s" * (stated > 1)
                raise Refusal(f"{key}: sizes has {stated} {end}{plural}, but the data has {given}.")
        if self.start.shape != (net.parameter_count,):
            raise Refusal(f"start: sizes needs {net.parameter_count} parameters, not {self.start.size}.")
        if not LOSSES[net.loss].squared:
            if targets.min() < 0 or targets.max() > 1:
                raise Refusal("targets: cross-entropy needs targets from 0 to 1. Use a squared loss.")
            if net.output == "softmax" and np.abs(targets.sum(axis=1) - 1).max() > 1e-9:
                raise Refusal("targets: softmax with cross-entropy needs each row of targets to add up to 1.")
        if round(self.holdout * len(self.data)) >= len(self.data):
            raise Refusal("holdout: that share leaves no example to train on.")

    def redrawn(self, **changes: Any) -> "Experiment":
        """A copy with these changes, and a start drawn for its network, init and seed."""
        net, init, seed = (changes.get(key, getattr(self, key)) for key in ("network", "init", "seed"))
        return replace(self, start=seeded_start(net, init, seed), **changes)

    @cached_property
    def setting(self) -> dict[str, object]:
        """Equal for experiments that differ only in their start and α, which one engine can therefore train."""
        left_out = ("start", "learning_rate", "init", *(() if self.shuffled else ("seed",)))
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name not in left_out}

    @cached_property
    def held_rows(self) -> Rows:
        """The rows kept out of training. No seed moves them, so that runs can be compared."""
        count = round(self.holdout * len(self.data))
        return np.sort(orders(0, 0, 1, len(self.data))[0, :count]) if count else np.arange(0)

    @cached_property
    def training_rows(self) -> Rows:
        return np.delete(np.arange(len(self.data)), self.held_rows)

    @cached_property
    def scaling(self) -> tuple[Array, Array]:
        """The centre and spread of each input: the training rows' mean and standard deviation, or 0 and 1."""
        width = self.network.sizes[0]
        if not self.standardise:
            return np.zeros(width), np.ones(width)
        inputs = self.data.inputs[self.training_rows]
        constant = inputs.min(axis=0) == inputs.max(axis=0)
        spread = inputs.std(axis=0)
        return np.where(constant, inputs[0], inputs.mean(axis=0)), np.where(
            constant | (spread == 0), 1, spread
        )

    @cached_property
    def x(self) -> Array:
        """The inputs as the network gets them, (rows, inputs)."""
        centre, spread = self.scaling
        return (self.data.inputs - centre) / spread if self.standardise else self.data.inputs

    @cached_property
    def batch_length(self) -> int:
        return min(self.batch_size or len(self.data), len(self.training_rows))

    @cached_property
    def steps_per_epoch(self) -> int:
        return -(-len(self.training_rows) // self.batch_length)

    @property
    def shuffled(self) -> bool:
        return self.shuffle and self.steps_per_epoch > 1

    def epoch_rows(self, first: int, epochs: int = 1) -> Rows:
        """The order in which the training rows are taken, (epochs, rows)."""
        rows = self.training_rows
        if self.shuffled:
            return rows[orders(self.seed, first, epochs, len(rows))]
        return np.broadcast_to(rows, (epochs, len(rows)))

    def batch_rows(self, step: int) -> Rows:
        """The rows that the update after this step learns from."""
        epoch, batch = divmod(step, self.steps_per_epoch)
        if self.steps_per_epoch == 1:
            return self.training_rows
        if epoch not in self._latest_order:
            self._latest_order.clear()
            self._latest_order[epoch] = self.epoch_rows(epoch)[0]
        return self._latest_order[epoch][batch * self.batch_length : (batch + 1) * self.batch_length]

    @cached_property
    def _latest_order(self) -> dict[int, Rows]:
        return {}
