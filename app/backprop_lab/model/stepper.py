"""A run as a program drives it: often a step at a time, reading numbers in between."""

from backprop_lab.model import limits
from backprop_lab.model.errors import Refusal
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import finish
from backprop_lab.model.lookahead import Lookahead
from backprop_lab.model.record import Record, handy_engine, record_of
from backprop_lab.model.run import Run
from backprop_lab.model.training import State

LONGEST_STRIDE = 16  # steps between readings, past which looking ahead gains nothing


class Stepper:
    """One call into an engine costs as much as a thousand tiny steps, so small steps are taken together.

    They are owed until there are a few milliseconds' worth, or until the run itself is asked for. What is
    read meanwhile comes from looking ahead, and has the same bits.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._ahead = run.engine = Lookahead(run.engine)
        self._owed = self._stride = 0  # steps that the run has yet to take, and the latest count
        self._record: Record | None = None

    def step(self, count: int) -> None:
        self._stride, owed = count, self._owed + count
        if count > 0 and owed < self._ahead.burst and self._run.step + owed <= limits.STEPS:
            self._owed = owed
            return
        run = self.run
        if run.step + count < 0:
            raise Refusal(f"The run is at step {run.step:,}, so it cannot go back {-count:,}.")
        finish(run.go_to(run.step + count))

    @property
    def run(self) -> Run:
        if self._owed:
            owed, self._owed = self._owed, 0
            finish(self._run.go_to(self._run.step + owed))
        return self._run

    @property
    def experiment(self) -> Experiment:
        return self._run.experiment

    @property
    def state(self) -> State:
        run = self._run
        # Steps that were taken before may hold edits, and one edit is often followed by another.
        predictable = run.step == run.end.step and not (run.edits and run.edits[-1].step == run.step)
        if self._owed and self._stride <= LONGEST_STRIDE and predictable:
            if state := self._ahead.seen(run.now.state, self._owed):
                return state
            self._ahead.look(self.run.now.state, self._stride)
        return self.run.now.state

    @property
    def diverged(self) -> bool:
        return self.state is self._run.now.state and self._run.diverged

    @property
    def record(self) -> Record:
        """After step 0 the engine is compiled, and its last pass is the one that the record needs."""
        state, experiment = self.state, self._run.experiment
        if self._record is None or self._record.state is not state:
            engine = self._ahead if state.step else handy_engine(experiment, self._ahead)
            self._record = record_of(experiment, state, engine)
        return self._record
