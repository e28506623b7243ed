"""Where a gradient comes from: the chain rule along each path, and a check by nudging the parameter."""

from itertools import islice, product
from math import prod
from typing import NamedTuple

from backprop_lab.model.engine import Engine, loss_over
from backprop_lab.model.jobs import Job
from backprop_lab.model.quantities import Quantity, activation
from backprop_lab.model.record import Record

MOST_PATHS = 6


class Nudge(NamedTuple):
    size: float
    up: float  # how far the loss moves when the parameter is raised by that much
    down: float

    @property
    def slope(self) -> float:
        return (self.up - self.down) / (2 * self.size)


def paths(record: Record, term: Quantity) -> tuple[list[list[Quantity]], int]:
    """The first few routes from a parameter to an output, each as its factors, and how many there are in all.

    The products of all the routes add up to the example's term.
    """
    net, k = record.experiment.network, term.k
    later = [range(1, size + 1) for size in net.sizes[term.layer + 1 :]]
    routes = []
    for neurons in islice(product(*later), MOST_PATHS):
        factors, j = [activation(net, term.layer - 1, term.i, k)] if term.i else [], term.j
        for layer, following in enumerate(neurons, term.layer):
            factors += [Quantity("slope", layer, j, 0, k), Quantity("value", layer + 1, following, j)]
            j = following
        routes.append([Quantity("delta", net.depth, j, 0, k), *reversed(factors)])
    return routes, prod(map(len, later))


def nudging(record: Record, parameter: Quantity, engine: Engine) -> Job[Nudge]:
    """Move one parameter a little each way, and measure the next batch's loss again."""
    experiment, losses = record.experiment, []
    index = experiment.network.index(parameter.layer, parameter.j, parameter.i)
    size = 1e-4 * max(1.0, float(f"{abs(record.state.theta[index]):.0e}") / 10)
    for change in (0, size, -size):
        theta = record.state.theta.copy()
        theta[index] += change
        losses.append((yield from loss_over(experiment, engine, theta, record.batch)))
    return Nudge(size, losses[1] - losses[0], losses[2] - losses[0])
