"""The usual engine: the recorded step as a WebAssembly loop."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from backprop_lab.kernel.loader import Instance, instantiate
from backprop_lab.model.arrays import Array, Rows, quietly
from backprop_lab.model.engine import NumpyEngine, Trail, burst_for
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import Job
from backprop_lab.model.optimisers import OPTIMISERS
from backprop_lab.model.training import State, Sums

if TYPE_CHECKING:
    from backprop_lab.kernel.program import Program

CALL_NANOSECONDS = 2e6  # how long one call into the kernel should take, by the estimates below


class KernelEngine:
    """It compiles on first use. α and the parameters are data to it, so changing them costs nothing."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        net, remembered = experiment.network, len(OPTIMISERS[experiment.optimiser].memory)
        self._row_cost = 0.4 * net.parameter_count + 2.5 * sum(net.sizes[1:])
        self._step_cost = (
            experiment.batch_length * self._row_cost + net.parameter_count * (1 + remembered) + 10
        )
        self.burst = burst_for(CALL_NANOSECONDS / self._step_cost)
        self._ready: tuple[State, Array] | None = None  # a state, and its vector with the sums made
        self._ordered = range(0)  # the epochs whose order is there

    @cached_property
    def _compiled(self) -> tuple["Program", Instance]:
        from backprop_lab.kernel.program import Program

        program = Program(self._experiment)
        instance = instantiate(program.module)
        for address, values in program.memory.contents:
            instance.write(address, values)
        return program, instance

    def train(self, state: State, steps: int, trail: Trail | None = None) -> Job[tuple[State, Array]]:
        program, instance = self._compiled
        step, per_epoch, per_batch = program.step, self._experiment.steps_per_epoch, program.turns_per_batch

        def first_turn(number: int) -> int:
            return number // per_epoch * program.turns_per_epoch + number % per_epoch * per_batch

        # It always stops just before an update, so the last state's loss is known and no pass is made twice.
        if self._ready and self._ready[0] is state:
            vector, turn = self._ready[1], first_turn(state.step + 1) - 1
            losses, passed = [vector[-1:]], [vector]
        else:
            vector, turn = step.vector(state), first_turn(state.step)
            losses, passed = [], []
        last = first_turn(state.step + steps + 1) - 1
        most = max(3, min(int(per_batch * CALL_NANOSECONDS / self._step_cost) + per_batch % 8, 3 * 2**15))
        if trail is not None:
            most = min(most, program.turns_per_trail)
        while turn < last:
            epoch, within = divmod(turn, program.turns_per_epoch)
            order, stop = self._order(epoch, last // program.turns_per_epoch)
            count = min(most, last - turn, stop * program.turns_per_epoch - turn)
            instance.write(program.vector.address, vector)  # each time, since other jobs may use the kernel
            noted = instance.train(within, count, order, 0 if trail is None else program.trail)
            vector = instance.read(program.vector.address, step.length)
            losses.append(instance.read(program.losses, noted))
            if trail is not None:
                passed += list(instance.read(program.trail, noted * step.length).reshape(-1, step.length))
            turn += count
            if turn < last:
                yield
        if trail is not None:
            trail += map(step.visit, passed)
        self._ready = step.state(vector) if steps else state, vector
        return self._ready[0], np.concatenate(losses)

    def _order(self, epoch: int, last_epoch: int) -> tuple[int, int]:
        """The address of an epoch's row numbers, and the first later epoch for which they do not follow on."""
        program, instance = self._compiled
        experiment = self._experiment
        if not experiment.shuffled:
            epoch = 0
        if epoch not in self._ordered:
            self._ordered = range(epoch, min(epoch + program.epochs_ahead, last_epoch + 1))
            instance.write(program.order, experiment.epoch_rows(epoch, len(self._ordered)).astype(np.int32))
        address = program.order + 4 * len(experiment.training_rows) * (epoch - self._ordered.start)
        return address, self._ordered.stop if experiment.shuffled else last_epoch + 1

    def survey(self, theta: Array, rows: Rows) -> Job[Sums]:
        program, instance = self._compiled
        whole = len(rows) // program.chunk * program.chunk
        sums = yield from NumpyEngine(self._experiment).survey(theta, rows[whole:])
        most = max(1, int(CALL_NANOSECONDS / self._row_cost) // program.chunk) * program.chunk
        vector = program.step.vector(State(0, 0, theta, {}))
        for first in range(0, whole, most):
            if first:
                yield
            part = rows[first : min(first + most, whole)]
            instance.write(program.vector.address, vector)
            instance.write(program.surveyed, part.astype(np.int32))
            instance.survey(program.surveyed, len(part) // program.chunk, 0, 0)
            with quietly():
                sums.values += instance.read(program.sums.address, len(sums.values))
        return sums
