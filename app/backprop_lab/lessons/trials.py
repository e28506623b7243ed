"""Training on the side, to see what would happen. Previews, the sweep of α and the many starts all use it."""

from dataclasses import dataclass
from math import floor, log10

from backprop_lab.model.arrays import quietly
from backprop_lab.model.curve import SOLVED, Curve
from backprop_lab.model.engine import Engine, loss_over, train_while_finite
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.training import State

_CHECK_EVERY = 512


@dataclass(frozen=True, eq=False)
class Trial:
    state: State  # where it stopped
    curve: Curve  # from where it began, if it was asked for
    solved_at: int | None  # the first step at which L was found below 0.01
    diverged: bool


def affordable_steps(experiment: Experiment, seconds: float, most: int) -> int:
    """A round number of steps that take about this long. It is a formula, so every machine shows the same."""
    net = experiment.network
    nanoseconds = experiment.batch_length * (0.5 * net.parameter_count + 5 * sum(net.sizes[1:]))
    steps = max(1.0, seconds * 1e9 / (nanoseconds + 2 * net.parameter_count))
    power: int = 10 ** floor(log10(steps))
    return min(most, max(factor * power for factor in (1, 2, 5) if factor * power <= steps))


def trial(
    experiment: Experiment,
    engine: Engine,
    state: State,
    steps: int,
    until_solved: bool = False,
    with_curve: bool = True,
) -> Job[Trial]:
    """Train for these steps, or until the numbers overflow, or if asked until soon after it is solved.

    With mini-batches a step does not give L, so it is measured every 512 steps once it may be low.
    """
    full_batch, last = experiment.steps_per_epoch == 1, state.step + steps
    curve, solved_at = Curve(experiment.steps_per_epoch), None
    stride = min(engine.burst, (2048 if until_solved else 8192) if full_batch else _CHECK_EVERY)
    while True:
        first, count = state.step, min(stride - state.step % stride, last - state.step)
        state, losses = yield from train_while_finite(engine, state, count)
        if with_curve:
            with quietly():
                curve = curve.extended(losses[:-1])
        low = losses < SOLVED
        if solved_at is None and full_batch:
            solved_at = first + int(low.argmax()) if low.any() else None
        elif solved_at is None and (state.step == last or (state.step % _CHECK_EVERY == 0 and low.any())):
            solved = (yield from loss_over(experiment, engine, state.theta)) < SOLVED
            solved_at = state.step if solved else None
        diverged = state.step < first + count
        if diverged or state.step == last or (until_solved and solved_at is not None):
            return Trial(state, curve, solved_at, diverged)
        yield
