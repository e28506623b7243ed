"""One step: add up the examples' terms, make the gradient, and move the parameters."""

from dataclasses import dataclass

import numpy as np

from backprop_lab.model.arrays import Array, Rows, Values, frozen, quietly
from backprop_lab.model.backprop import backpropagate, summed_terms
from backprop_lab.model.data import is_correct
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.losses import LOSSES
from backprop_lab.model.optimisers import OPTIMISERS, Working


@dataclass(frozen=True, eq=False)
class State:
    """All that changes during a run."""

    step: int
    alpha: float
    theta: Array
    memory: dict[str, Array]  # the optimiser's

    def is_finite(self) -> bool:
        return all(np.isfinite(values).all() for values in (self.theta, *self.memory.values()))


def first_state(experiment: Experiment) -> State:
    zeros = frozen(np.zeros_like(experiment.start))
    memory = dict.fromkeys(OPTIMISERS[experiment.optimiser].memory, zeros)
    return State(0, experiment.learning_rate, experiment.start, memory)


class Sums:
    """Running totals over examples, side by side in one vector, so that data can come a chunk at a time."""

    def __init__(self, values: Values) -> None:
        self.values = values
        self.terms, self.loss, self.correct = values[:-2], values[-2:-1], values[-1:]

    @classmethod
    def empty(cls, experiment: Experiment) -> "Sums":
        return cls(np.zeros(experiment.network.parameter_count + 2))

    def add(self, experiment: Experiment, theta: Values, x: Values, y: Values) -> None:
        net = experiment.network
        found = backpropagate(net, net.layers(theta), x, y)
        for n, (dW, db) in net.layers(self.terms).items():
            terms = summed_terms(found.delta[n], found.a[n - 1])
            dW += terms.W
            db += terms.b
        self.loss += found.loss.sum(axis=-1)
        if experiment.data.kind != "values":
            self.correct += is_correct(experiment.data.kind, found.a[net.depth], y).sum(axis=-1)


def total_loss(experiment: Experiment, theta: Values, summed: Values, count: Values) -> Values:
    """L from the summed losses of `count` examples."""
    net = experiment.network
    loss = LOSSES[net.loss].weight(count) * summed
    if experiment.l2:
        return loss + experiment.l2 / 2 * (net.is_weight * theta * theta).sum(axis=-1, keepdims=True)
    return loss


@quietly()
def loss_from(experiment: Experiment, theta: Array, sums: Sums, rows: Rows) -> float:
    """L over the rows that gave these sums."""
    return float(np.asarray(total_loss(experiment, theta, sums.loss.item(), len(rows))).item())


def gradient(experiment: Experiment, theta: Values, terms: Values, count: Values) -> Values:
    """∂L/∂θ from the summed terms of `count` examples."""
    net = experiment.network
    g = LOSSES[net.loss].front_factor(count) * terms
    return g + experiment.l2 * net.is_weight * theta if experiment.l2 else g


def update(
    experiment: Experiment, theta: Values, memory: Working, g: Values, alpha: Values, step: Values
) -> tuple[Values, Working]:
    """The new θ, and the optimiser's working, which includes its new memory."""
    direction, working = OPTIMISERS[experiment.optimiser].rule(g, memory, step + 1)
    moved = theta - experiment.schedule.rate(alpha, step) * direction
    return (
        moved if experiment.train_biases else np.where(experiment.network.is_weight, moved, theta)
    ), working
