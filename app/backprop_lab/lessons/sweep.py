"""The same start trained at many learning rates."""

from dataclasses import dataclass, replace

import numpy as np

from backprop_lab.lessons.trials import Trial, affordable_steps, trial
from backprop_lab.model.arrays import quietly
from backprop_lab.model.engine import Engine, loss_over
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.training import first_state

_DECADE = (1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8)
RATES = (*(float(f"{digits}e{power}") for power in range(-3, 2) for digits in _DECADE), 100.0)
FEWEST_STEPS = 100  # for a sweep to say anything
FAST = 4  # times the best rate's steps


@dataclass(frozen=True)
class Outcome:
    alpha: float
    kind: str  # slow, fast (or best, if no rate solves it), stuck, oscillating or diverging
    solved_at: int | None
    loss: float  # where it stopped


@dataclass(frozen=True)
class Sweep:
    steps: int  # the most that any rate was given
    outcomes: tuple[Outcome, ...]

    @property
    def best(self) -> Outcome:
        """The quickest to solve it, or else the one that ends lowest."""
        return min(self.outcomes, key=lambda o: (o.solved_at is None, o.solved_at or 0, o.loss))


def sweep_steps(experiment: Experiment) -> int:
    return affordable_steps(experiment, 0.2, 20_000)


def _swings(experiment: Experiment, engine: Engine, ended: Trial) -> Job[bool]:
    """Whether the loss has lately gone up again, or each step undoes the one before."""
    low, high = ended.curve.low, ended.curve.high
    late = len(low) * 3 // 4
    if len(low) >= 8 and (high[late:] / 1.2 > np.minimum.accumulate(low)[late - 1 : -1] + 1e-6).any():
        return True
    if experiment.steps_per_epoch > 1:
        return False
    second, _ = yield from engine.train(ended.state, 1)
    third, _ = yield from engine.train(second, 1)
    with quietly():
        return bool((second.theta - ended.state.theta) @ (third.theta - second.theta) < -1e-10)


def _outcome(experiment: Experiment, engine: Engine, alpha: float, steps: int) -> Job[Outcome]:
    start = replace(first_state(experiment), alpha=alpha)
    ended = yield from trial(experiment, engine, start, steps, until_solved=True)
    loss = yield from loss_over(experiment, engine, ended.state.theta)
    if ended.solved_at is not None:
        kind = "slow"
    elif ended.diverged or not loss < 1e6 * (1 + (yield from loss_over(experiment, engine, start.theta))):
        kind = "diverging"
    else:
        kind = "oscillating" if (yield from _swings(experiment, engine, ended)) else "slow"
    return Outcome(alpha, kind, ended.solved_at, loss if loss < np.inf else np.inf)


def _judged(outcome: Outcome, best: Outcome) -> Outcome:
    """Fast and stuck are relative: near the best rate's result, and failing at a rate above the best."""
    if outcome.kind != "slow":
        return outcome
    if best.solved_at is None and outcome.loss <= 1.1 * best.loss:
        return replace(outcome, kind="best")
    if outcome.solved_at is None:
        return replace(outcome, kind="stuck" if outcome.alpha > best.alpha else "slow")
    return replace(outcome, kind="fast" if outcome.solved_at <= FAST * (best.solved_at or 0) else "slow")


def sweep(experiment: Experiment, engine: Engine, steps: int) -> Job[Sweep]:
    """Rates from 0.001 to 10, and on towards 100 for as long as they do not diverge."""
    outcomes: list[Outcome] = []
    for alpha in RATES:
        if alpha > 10 and outcomes[-1].kind == "diverging":
            break
        outcomes.append((yield from _outcome(experiment, engine, alpha, steps)))
        yield
    best = Sweep(steps, tuple(outcomes)).best
    return Sweep(steps, tuple(_judged(outcome, best) for outcome in outcomes))
