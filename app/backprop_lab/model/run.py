"""A run: an experiment, the edits made on the way, and a way to reach any of its steps exactly."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from operator import attrgetter

from backprop_lab.model import limits
from backprop_lab.model.arrays import frozen
from backprop_lab.model.curve import BUCKETS, Curve
from backprop_lab.model.engine import Engine, EngineFactory, NumpyEngine, loss_over, train_while_finite
from backprop_lab.model.errors import Refusal
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.training import State, first_state

CHECKPOINT_BYTES = 12 * 2**20
RECENT = 24  # checkpoints near wherever the run was last, which make Back quick
_step = attrgetter("step")


@dataclass(frozen=True)
class Edit:
    step: int
    index: int | None  # the parameter's place in θ, or None for α
    value: float

    def applied(self, state: State) -> State:
        if self.index is None:
            return replace(state, alpha=self.value)
        theta = state.theta.copy()
        theta[self.index] = self.value
        return replace(state, theta=frozen(theta))


@dataclass(frozen=True, eq=False)
class Moment:
    """A state, after any edits at its step, with the curves that led to it."""

    state: State
    curve: Curve
    held_out: tuple[tuple[int, float], ...] = ()  # steps, and the held-out loss at each

    @property
    def step(self) -> int:
        return self.state.step


class Run:
    """`now` is the step on show, and `end` the furthest step reached since the last edit."""

    def __init__(self, experiment: Experiment, engine_for: EngineFactory = NumpyEngine) -> None:
        self.experiment = experiment
        self.engine: Engine = engine_for(experiment)
        self.edits: tuple[Edit, ...] = ()
        self.now = self.end = Moment(first_state(experiment), Curve(experiment.steps_per_epoch))
        self.overflows = False  # whether the step after `end` is known not to be finite
        self._kept = {0: self.now}  # at the multiples of the stride
        self._recent: dict[int, Moment] = {}
        self._stride = self.engine.burst

    @property
    def step(self) -> int:
        return self.now.step

    @property
    def diverged(self) -> bool:
        return self.overflows and self.step == self.end.step

    def resume(self, edits: tuple[Edit, ...], now: Moment, end: Moment, overflows: bool) -> None:
        """Take up a saved run without training it again."""
        self.edits, self.now, self.end, self.overflows = edits, now, end, overflows

    def branch(self) -> "Run":
        """An independent copy, which shares this run's engine and its checkpoints so far."""
        copy = Run(self.experiment, lambda _: self.engine)
        copy.resume(self.edits, self.now, self.end, self.overflows)
        copy._kept, copy._recent, copy._stride = dict(self._kept), dict(self._recent), self._stride
        return copy

    def edit(self, index: int | None, value: float) -> None:
        """Change α (index None) or a parameter now. Whatever had happened after this step is dropped."""
        change = Edit(self.step, index, value)
        self.now = self.end = replace(self.now, state=change.applied(self.now.state))
        self.overflows = False
        if self.step == 0:
            self.edits = ()
            state = self.now.state
            self.experiment = replace(self.experiment, start=state.theta, learning_rate=state.alpha)
        else:
            first, stop = (cut(self.edits, self.step, key=_step) for cut in (bisect_left, bisect_right))
            others = (edit for edit in self.edits[first:stop] if edit.index != index)
            self.edits = (*self.edits[:first], *others, change)
        self._kept = {step: moment for step, moment in self._kept.items() if step < self.step}
        self._recent = {step: moment for step, moment in self._recent.items() if step < self.step}
        self._remember(self.now)

    def go_to(self, step: int) -> Job[None]:
        """Move to a step, or to the last finite state before it. Going forward, `now` keeps up on the way."""
        if step > limits.STEPS:
            raise Refusal(f"The limit is {limits.STEPS:,} steps in a run, and this would make {step:,}.")
        self.now = yield from self.moment_at(step, follow=True)

    def moment_at(self, step: int, follow: bool = False) -> Job[Moment]:
        """Any step of the run, replayed from the nearest checkpoint before it."""
        moment = self._nearest(step)
        while moment.step < step and not (self.overflows and moment.step == self.end.step):
            moment = yield from self._burst(moment, step)
            if follow and moment.step > self.step:
                self.now = moment
            yield
        return moment

    def _nearest(self, step: int) -> Moment:
        at_hand = [moment for moment in (self.now, self.end) if moment.step <= step]
        if not (step >= self.end.step or step == self.step + 1):
            at_hand += (m for store in (self._kept, self._recent) for at, m in store.items() if at <= step)
        return max(at_hand, key=_step)

    def _burst(self, moment: Moment, target: int) -> Job[Moment]:
        """Train for a few milliseconds, stopping wherever something has to be done."""
        at, held_out = moment.step, moment.held_out
        stops = [target, _next_multiple(at, self.engine.burst)]
        later = bisect_right(self.edits, at, key=_step)
        stops += [edit.step for edit in self.edits[later : later + 1]]
        if len(held_rows := self.experiment.held_rows):
            # About 16 measurements each time the run doubles in length, whatever its slicing.
            epoch = self.experiment.steps_per_epoch
            interval = epoch << max(0, (at // epoch).bit_length() - 5)
            stops.append(_next_multiple(at, interval))
            if at % interval == 0:
                loss = yield from loss_over(self.experiment, self.engine, moment.state.theta, held_rows)
                held_out += ((at, loss),)
        state, losses = yield from train_while_finite(self.engine, moment.state, min(stops) - at)
        for edit in self.edits[later : bisect_left(self.edits, state.step + 1, key=_step)]:
            state = edit.applied(state)
        if state.step > at:
            moment = Moment(state, moment.curve.extended(losses[:-1]), held_out)
        if state.step < min(stops):
            self.end, self.overflows = moment, True
        elif moment.step > self.end.step:
            self.end = moment
        self._remember(moment)
        return moment

    def _remember(self, moment: Moment) -> None:
        self._recent[moment.step] = moment
        if len(self._recent) > RECENT:
            del self._recent[next(iter(self._recent))]
        if moment.step % self._stride == 0:
            self._kept[moment.step] = moment
            size = moment.state.theta.nbytes * (1 + len(moment.state.memory)) + 16 * BUCKETS
            if len(self._kept) * size > CHECKPOINT_BYTES:
                self._stride *= 2
                self._kept = {step: kept for step, kept in self._kept.items() if step % self._stride == 0}


def _next_multiple(step: int, interval: int) -> int:
    return (step // interval + 1) * interval
