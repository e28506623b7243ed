"""Records an experiment's step, and wraps it in the loop that repeats it.

An epoch is a fixed list of turns. Each batch has a turn for each chunk of its rows, one that notes its
loss, and one that updates the parameters. The loop goes round that list, so it can stop anywhere.
"""

import numpy as np

from backprop_lab.kernel import wasm
from backprop_lab.kernel.memory import Memory
from backprop_lab.kernel.routine import compile_journal
from backprop_lab.kernel.step import Step
from backprop_lab.kernel.tensor import Gathered
from backprop_lab.model.experiment import Experiment

CHUNK_ROWS = 32
MOST_STEPS = 2**15  # in one call
SHUFFLED_ROWS = 2**15  # about how many row numbers are laid out ahead
TRAIL_BYTES = 2**19

_NOTE, _UPDATE, _FIRST_CHUNK = 0, 1, 2  # the functions' numbers


class Program:
    """A compiled experiment: its module, and the addresses at which to talk to it."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self.memory, self.step = experiment, Memory(), Step(experiment)
        memory, rows, batch = self.memory, len(experiment.training_rows), experiment.batch_length
        self.vector = memory.array(self.step.length)
        self.sums, self._count = self.vector[self.step.sums], memory.array(1)
        self._x, self._y = memory.holding(experiment.x), memory.holding(experiment.data.targets)

        self.chunk = min(batch, CHUNK_ROWS)
        lengths = sorted({self.chunk, batch % self.chunk, rows % batch % self.chunk} - {0}, reverse=True)
        functions = [self._note(), self._update(), *map(self._add_chunk, lengths)]

        self.turns_per_batch = -(-batch // self.chunk) + 2
        turns = np.concatenate(
            [self._turns(0, rows // batch, batch, lengths)]
            + ([self._turns(rows - rows % batch, 1, rows % batch, lengths)] if rows % batch else [])
        )
        self.turns_per_epoch = len(turns)
        self._turn_table = memory.holding(turns.view(np.float64)).address
        self.epochs_ahead = max(1, SHUFFLED_ROWS // rows) if experiment.shuffled else 1
        self.order = memory.reserve(4 * rows * self.epochs_ahead)
        self.surveyed = memory.reserve(4 * len(experiment.data))
        self.losses = memory.reserve(8 * (MOST_STEPS + 1))
        trail_steps = max(1, TRAIL_BYTES // (8 * self.step.length))
        self.turns_per_trail = trail_steps * self.turns_per_epoch // experiment.steps_per_epoch
        # The batches of a call may be shorter than the average, which makes room for up to two more.
        self.trail = memory.reserve(8 * self.step.length * (trail_steps + 2))
        exports = {"train": len(functions), "survey": len(functions) + 1}
        self.module = wasm.module(
            [*functions, self._train(len(functions)), self._survey()], exports, memory.size
        )

    def _turns(self, first_row: int, batches: int, length: int, lengths: list[int]) -> np.ndarray:
        """Turns of 16 bytes: a function's number, where its rows start in the order, and the batch's length."""
        starts = range(0, length, self.chunk)
        kinds = [_FIRST_CHUNK + lengths.index(min(self.chunk, length - start)) for start in starts]
        turns = np.zeros((batches, len(kinds) + 2), [("kind", "<i4"), ("rows", "<i4"), ("count", "<f8")])
        turns["kind"], turns["count"] = [*kinds, _NOTE, _UPDATE], length
        turns["rows"] = 4 * (first_row + length * np.arange(batches)[:, None] + [*starts, 0, 0])
        return turns.ravel()

    def _add_chunk(self, length: int) -> wasm.Function:
        self.step.add(self.vector, Gathered(self._x, length), Gathered(self._y, length))
        return compile_journal(self.memory)

    def _note(self) -> wasm.Function:
        self.step.note(self.vector, self._count)
        return compile_journal(self.memory)

    def _update(self) -> wasm.Function:
        self.step.move(self.vector, self._count)
        self.vector[1:2].assign(self.vector[1:2] + 1)
        self.sums[:-2].assign(0)  # apart from the rest, so that the terms are cleared in the same pass
        self.sums[-2:].assign(0)
        return compile_journal(self.memory)

    def _train(self, functions: int) -> wasm.Function:
        """train(first turn, how many, the address of its epoch's order, trail) → how many losses it noted.

        Unless `trail` is 0, each note also leaves a copy of the vector there.
        """
        turn, left, order, trail, noted, kind = range(6)
        get, i32, table = wasm.get, wasm.i32, self._turn_table
        rows = get(order) + wasm.load_i32(get(turn), table + 4) + wasm.I32_ADD
        count = wasm.store_first(i32(0), self._count.address, wasm.load_both(get(turn), table + 8))
        note = wasm.store_first(
            get(noted) + i32(8) + wasm.I32_MUL, self.losses, wasm.load_both(i32(0), self.vector.end - 8)
        )
        size = 8 * self.step.length
        note += wasm.when(
            get(trail), wasm.copy(get(trail), i32(self.vector.address), size) + wasm.increase(trail, size)
        )
        dispatch = b""
        for function in range(functions):
            body = _call(function, rows)
            if function < _FIRST_CHUNK:
                body = count + body + (note + wasm.increase(noted, 1) if function == _NOTE else b"")
            dispatch = wasm.when(get(kind) + i32(function) + wasm.I32_EQUAL, body, dispatch)
        next_order = 4 * len(self._experiment.training_rows) if self._experiment.shuffled else 0
        body = (
            wasm.put(kind, wasm.load_i32(get(turn), table))
            + dispatch
            + wasm.increase(turn, 16)
            + wasm.when(
                get(turn) + i32(16 * self.turns_per_epoch) + wasm.I32_EQUAL,
                wasm.put(turn, i32(0)) + wasm.increase(order, next_order),
            )
            + wasm.increase(left, -1)
        )
        in_bytes = wasm.put(turn, get(turn) + i32(16) + wasm.I32_MUL)
        return wasm.Function(in_bytes + wasm.repeat(body, get(left)) + get(noted))

    def _survey(self) -> wasm.Function:
        """survey(the address of row numbers, how many whole chunks) adds them to the sums."""
        rows, left = 0, 1
        body = (
            _call(_FIRST_CHUNK, wasm.get(rows))
            + wasm.increase(rows, 4 * self.chunk)
            + wasm.increase(left, -1)
        )
        return wasm.Function(wasm.repeat(body, wasm.get(left)) + wasm.i32(0))


def _call(function: int, rows: bytes) -> bytes:
    unused = wasm.INTEGERS - 1
    return wasm.put(unused, rows + wasm.i32(0) * (wasm.ARGUMENTS - 1) + wasm.call(function))
