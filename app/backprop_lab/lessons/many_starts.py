"""Many seeded random starts of one experiment, which tell luck from design."""

from dataclasses import dataclass, field, replace
from math import isfinite, sqrt

from backprop_lab.kernel.engine import engine_for
from backprop_lab.lessons.trials import Trial, trial
from backprop_lab.model import limits
from backprop_lab.model.arrays import Array, quietly
from backprop_lab.model.backprop import forward
from backprop_lab.model.engine import Engine
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.starts import seeded_start
from backprop_lab.model.training import State, first_state, loss_from

COUNT, STEPS = 1000, 20_000
MOST_STARTS = 100_000


@dataclass(frozen=True)
class Start:
    seed: int
    solved_at: int | None
    step: int  # the one that shows its ending: where it was solved, or the last
    ending: str


@dataclass(eq=False)
class Starts:
    """One network's starts, from seed 0 up. It fills as they are trained, so a cancelled job leaves a result."""

    experiment: Experiment
    steps: int
    done: list[Start] = field(default_factory=list)
    endings: dict[str, list[Start]] = field(default_factory=dict)
    samples: dict[str, State] = field(default_factory=dict)  # the first start of each ending, at its `step`
    solved_at: list[int] = field(default_factory=list)

    @property
    def share(self) -> float:
        return len(self.solved_at) / max(1, len(self.done))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share, which stays sensible near 0 and 1."""
        n, z = max(1, len(self.done)), 1.96
        middle = self.share + z * z / (2 * n)
        reach = z * sqrt(self.share * (1 - self.share) / n + z * z / (4 * n * n))
        return max(0, (middle - reach) / (1 + z * z / n)), min(1, (middle + reach) / (1 + z * z / n))

    def steps_by(self, share: float) -> int:
        """The step by which this share of the successful starts were solved."""
        return sorted(self.solved_at)[round(share * (len(self.solved_at) - 1))]

    @property
    def commonest(self) -> list[tuple[str, list[Start]]]:
        return sorted(self.endings.items(), key=lambda item: -len(item[1]))

    def experiment_of(self, seed: int) -> Experiment:
        """The shuffle has the experiment's own seed, so that starts differ in their weights alone."""
        drawn = self.experiment.redrawn(seed=seed)
        return replace(drawn, seed=self.experiment.seed) if drawn.shuffled else drawn


def with_wider(experiment: Experiment, steps: int, extra: int = 2) -> list[Starts]:
    """The experiment, and then the same with one more neuron in its first hidden layer, and so on."""
    net = experiment.network
    inputs, width, *rest = net.sizes
    widths = range(width + 1, min(width + extra, limits.NEURONS) + 1) if rest else ()
    wider = [experiment.redrawn(network=replace(net, sizes=(inputs, n, *rest))) for n in widths]
    return [Starts(each, steps) for each in (experiment, *wider)]


def _solution(experiment: Experiment, theta: Array) -> str:
    """A gate leaves the middle of its square free, and the solutions of XOR differ there."""
    net, data = experiment.network, experiment.data
    if data.kind != "binary" or len(data) > 8 or net.sizes[-1] > 1:
        return "Solved"
    with quietly():
        middle = forward(net, net.layers(theta), experiment.x.mean(axis=0)[:, None])[1][net.depth]
    return f"Solved, and the middle reads as {int(middle.item() > 0.5)}"


def _failure(experiment: Experiment, engine: Engine, ended: Trial) -> Job[str]:
    rows, theta = experiment.training_rows, ended.state.theta
    sums = yield from engine.survey(theta, rows)
    loss, correct, count = loss_from(experiment, theta, sums, rows), int(sums.correct[0]), len(rows)
    if ended.diverged or not isfinite(loss):
        return "Diverged"
    if experiment.data.kind == "values":
        return f"Not solved: L is about {float(f'{loss:.0e}'):g}"
    if correct == count:
        return "All correct, but L is not yet below 0.01"
    if count <= 10:
        return f"Not solved: {correct} of {count} correct"
    tenths = 10 * correct // count
    return f"Not solved: {10 * tenths} to {10 * tenths + 10}% correct"


def train_starts(starts: Starts, count: int) -> Job[None]:
    """Train further starts, one after another on one engine, until there are this many."""
    experiment = starts.experiment
    engine, blank = engine_for(experiment), first_state(experiment)
    for seed in range(len(starts.done), count):
        yield
        state = replace(blank, theta=seeded_start(experiment.network, experiment.init, seed))
        ended = yield from trial(experiment, engine, state, starts.steps, until_solved=True, with_curve=False)
        if ended.solved_at is None:
            start = Start(seed, None, ended.state.step, (yield from _failure(experiment, engine, ended)))
        else:
            start = Start(seed, ended.solved_at, ended.solved_at, _solution(experiment, ended.state.theta))
        if start.ending not in starts.samples:
            if start.step < ended.state.step:
                ended = yield from trial(experiment, engine, state, start.step, with_curve=False)
            starts.samples[start.ending] = ended.state
        starts.done.append(start)
        starts.endings.setdefault(start.ending, []).append(start)
        starts.solved_at += [] if start.solved_at is None else [start.solved_at]


def train_all(networks: list[Starts], count: int) -> Job[bool]:
    for starts in networks:
        yield from train_starts(starts, count)
    return True
