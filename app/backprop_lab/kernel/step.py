"""The three parts of a training step, recorded from the model's own functions."""

import numpy as np

from backprop_lab.kernel.tensor import Gathered, Stored
from backprop_lab.model.arrays import Array, Values
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.optimisers import OPTIMISERS
from backprop_lab.model.training import State, Sums, gradient, total_loss, update


class Step:
    """They work on one vector: α, the step, θ, the optimiser's memory, the sums and the batch's loss."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, size = experiment, experiment.network.parameter_count
        self._theta = slice(2, 2 + size)
        self._memory = {
            name: slice(2 + n * size, 2 + (n + 1) * size)
            for n, name in enumerate(OPTIMISERS[experiment.optimiser].memory, 1)
        }
        end = 2 + size * (1 + len(self._memory))
        self.sums = slice(end, end + size + 2)
        self.length = self.sums.stop + 1

    def add(self, vector: Stored, x: Gathered, y: Gathered) -> None:
        Sums(vector[self.sums]).add(self._experiment, vector[self._theta], x, y)

    def note(self, vector: Stored, count: Values) -> None:
        vector[-1:].assign(
            total_loss(self._experiment, vector[self._theta], Sums(vector[self.sums]).loss, count)
        )

    def move(self, vector: Stored, count: Values) -> None:
        """It leaves the step to be counted by its caller."""
        alpha, step, theta = vector[0:1], vector[1:2], vector[self._theta]
        memory = {name: vector[place] for name, place in self._memory.items()}
        g = gradient(self._experiment, theta, Sums(vector[self.sums]).terms, count)
        new, working = update(self._experiment, theta, memory, g, alpha, step)
        theta.assign(new)
        for name, values in memory.items():
            values.assign(working[name])

    def vector(self, state: State) -> Array:
        """A state's vector, with nothing summed yet."""
        values = np.zeros(self.length)
        values[0], values[1], values[self._theta] = state.alpha, state.step, state.theta
        for name, remembered in state.memory.items():
            values[self._memory[name]] = remembered
        return values

    def state(self, vector: Array) -> State:
        own = np.frombuffer(vector[: self.sums.start].tobytes())  # a copy that cannot be changed
        memory = {name: own[place] for name, place in self._memory.items()}
        return State(int(own.item(1)), own.item(0), own[self._theta], memory)

    def visit(self, vector: Array) -> tuple[State, Sums]:
        return self.state(vector), Sums(vector[self.sums])
