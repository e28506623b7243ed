"""Emits the loops that fill one array, two float64 lanes at a time.

Results are made in tiles of a few pairs, so that a product's operands are loaded once for several sums
and the processor has independent work to overlap. Every element goes through the same operations in
the same order, wherever it lies in a tile, which keeps equal neurons bit-identical.
"""

from collections.abc import Callable
from itertools import chain, product
from typing import NamedTuple

from backprop_lab.kernel import elementary, wasm
from backprop_lab.kernel.memory import Memory
from backprop_lab.kernel.tensor import (
    Assignment,
    Elementwise,
    Fold,
    Gathered,
    Number,
    Product,
    Stored,
    Tensor,
    Transposed,
)

_ROW_NUMBERS = 0  # the argument that Gathered reads
_OUTER, _INNER, _FOLD = 4, 5, 6  # the locals that count loops
_UNROLLED = 4  # a fold this short needs no loop
_ABREAST = 4  # how many pairs go through a long function together, a statement at a time
_FIRST_FREE = wasm.INTEGERS + _ABREAST * elementary.SCRATCH


class Index(NamedTuple):
    """A place along an axis: a loop's counter, if any, plus an offset."""

    counter: int | None = None
    offset: int = 0
    paired: bool = False  # whether the second lane holds the next element along this axis


Place = tuple[Index, Index]


def _address(terms: list[tuple[Index, int]]) -> tuple[bytes, int]:
    """Σ index × stride, as code for the part that varies and a number for the rest."""
    parts = [wasm.get(at.counter) + wasm.i32(stride) + wasm.I32_MUL for at, stride in terms if at.counter]
    code = b"".join(parts) + wasm.I32_ADD * (len(parts) - 1) if parts else wasm.i32(0)
    return code, sum(at.offset * stride for at, stride in terms)


def _loop(counter: int, first: int, stop: int, stride: int, body: bytes) -> bytes:
    again = wasm.get(counter) + wasm.i32(stop) + wasm.I32_BELOW
    return wasm.put(counter, wasm.i32(first)) + wasm.repeat(body + wasm.increase(counter, stride), again)


def _tiled(counter: int, length: int, size: int, tile: Callable[[int | None, range], bytes]) -> bytes:
    """A loop over whole tiles along one axis, and then what is left over."""
    whole = length // size * size
    if whole <= size:
        code = tile(None, range(whole)) if whole else b""
    else:
        code = _loop(counter, 0, whole, size, tile(counter, range(size)))
    return code + tile(None, range(whole, length)) if whole < length else code


class Loops:
    def __init__(self, memory: Memory) -> None:
        self.homes: dict[Tensor, Stored] = {}  # where values that are already worked out lie
        self.shared: set[Tensor] = set()  # values that are needed more than once, but only within one pass
        self.locals = self._next_local = _FIRST_FREE
        self._memory = memory
        self._statements: list[bytes] = []  # what must run before the expression that is being written
        self._scratch = range(0)
        self._in_locals: dict[tuple[Tensor, Place], int] = {}  # for the tile in hand

    def fill(self, *assignments: Assignment) -> bytes:
        """Targets of one shape are filled in one pass, each element from the values before any is stored."""
        rows, columns = assignments[0][0].grid
        outer, inner = (rows, columns) if columns > 1 else (1, rows)
        folds = [fold for _, value in assignments for fold in self._folds(value)]
        budget = 8 if folds else 4  # pairs in a tile
        across = min(-(-inner // 2), 2 if folds and outer >= 4 else budget)
        down = min(outer, budget // across)

        def stored(lane: int, i: Index, j: Index) -> list[bytes]:
            base, offset = _address([(i, 8 * columns), (j, 8)])
            store = wasm.store_pair if i.paired or j.paired else wasm.store_first
            self._begin(lane)
            stores = [store(base, to.address + offset, self._held(value, i, j)) for to, value in assignments]
            return [*self._statements, *stores]

        def tile(
            down_counter: int | None, downs: range, across_counter: int | None, acrosses: range
        ) -> bytes:
            places: list[Place] = []
            for line, at in product(downs, acrosses[::2]):
                lanes = Index(across_counter, at, at + 1 in acrosses)
                places.append((Index(down_counter, line), lanes) if columns > 1 else (lanes, Index()))
            self._next_local, self._in_locals = _FIRST_FREE, {}
            code = [self._fold(node, places) for node in folds]
            for first in range(0, len(places), _ABREAST):
                group = [stored(lane, *place) for lane, place in enumerate(places[first : first + _ABREAST])]
                code += chain.from_iterable(zip(*group, strict=True))
            return b"".join(code)

        return _tiled(
            _OUTER, outer, down, lambda c, r: _tiled(_INNER, inner, 2 * across, lambda d, s: tile(c, r, d, s))
        )

    def _folds(self, node: Tensor) -> list[Fold | Product]:
        if node in self.homes:
            return []
        if isinstance(node, Fold | Product):
            return [node]
        return [fold for operand in node.operands for fold in self._folds(operand)]

    def _local(self) -> int:
        self._next_local += 1
        self.locals = max(self.locals, self._next_local)
        return self._next_local - 1

    def _fold(self, node: Fold | Product, places: list[Place]) -> bytes:
        """Code that leaves a tile's totals in locals."""
        totals = [self._in_locals.setdefault((node, place), self._local()) for place in places]

        def turn(k: Index) -> bytes:
            code: list[bytes] = []
            loaded: dict[tuple[Tensor, Index, Index], int] = {}

            def shared(operand: Tensor, i: Index, j: Index) -> bytes:
                if (operand, i, j) not in loaded:
                    loaded[operand, i, j] = self._local()
                    code.append(wasm.put(loaded[operand, i, j], self._whole(operand, i, j)))
                return wasm.get(loaded[operand, i, j])

            for total, (i, j) in zip(totals, places, strict=True):
                if isinstance(node, Product):
                    term = (
                        shared(node.operands[0], i, k)
                        + shared(node.operands[1], k, j)
                        + wasm.LANES["multiply"]
                    )
                else:
                    term = self._whole(node.operands[0], *((i, k) if node.over_columns else (k, j)))
                first = k == Index()
                code.append(
                    wasm.put(total, term if first else wasm.get(total) + term + wasm.LANES[node.name])
                )
            return b"".join(code)

        if node.length <= _UNROLLED:
            return b"".join(turn(Index(None, k)) for k in range(node.length))
        return turn(Index()) + _loop(_FOLD, 1, node.length, 1, turn(Index(_FOLD)))

    def _begin(self, lane: int) -> None:
        first = wasm.INTEGERS + lane * elementary.SCRATCH
        self._statements, self._scratch = [], range(first, first + elementary.SCRATCH)

    def _whole(self, node: Tensor, i: Index, j: Index) -> bytes:
        self._begin(0)
        result = self._value(node, i, j)
        return b"".join(self._statements) + result

    def _held(self, node: Tensor, i: Index, j: Index) -> bytes:
        """Like `_value`, but a statement works it out, once in a tile, and leaves it in a local."""
        if (node, (i, j)) not in self._in_locals:
            value, local = self._expression(node, i, j), self._local()
            self._statements.append(wasm.put(local, value))
            self._in_locals[node, (i, j)] = local
        return wasm.get(self._in_locals[node, (i, j)])

    def _value(self, node: Tensor, i: Index, j: Index) -> bytes:
        """Code that leaves a pair of the node's elements on the stack."""
        return self._held(node, i, j) if node in self.shared else self._expression(node, i, j)

    def _expression(self, node: Tensor, i: Index, j: Index) -> bytes:
        node = self.homes.get(node, node)
        if isinstance(node, Elementwise):
            operands = b"".join([self._value(operand, i, j) for operand in node.operands])
            if node.name in wasm.LANES:
                return operands + wasm.LANES[node.name]
            given, result = self._scratch[0], self._local()
            self._statements += [wasm.put(given, operands), *self._memory.function(node.name, self._scratch)]
            self._statements.append(wasm.put(result, wasm.get(given)))
            return wasm.get(result)
        if isinstance(node, Number):
            return self._memory.constant(node.value)
        if isinstance(node, Transposed):
            return self._value(node.operands[0], j, i)
        if isinstance(node, Stored):
            rows, columns = node.grid
            terms = [term for term, length in (((i, 8 * columns), rows), ((j, 8), columns)) if length > 1]
            base, offset = _address(terms)
            return _load(base, node.address + offset, sum(stride for at, stride in terms if at.paired))
        if isinstance(node, Gathered):
            return _gather(node, i, j)
        return wasm.get(self._in_locals[node, (i, j)])


def _load(base: bytes, offset: int, to_second: int) -> bytes:
    if to_second == 8:
        return wasm.load_pair(base, offset)
    first = wasm.load_both(base, offset)
    return wasm.load_second(base, offset + to_second, first) if to_second else first


def _gather(node: Gathered, i: Index, j: Index) -> bytes:
    (slot, slot_offset), (within, offset) = _address([(j, 4)]), _address([(i, 8)])
    offset += node.table.address

    def row(lane: int) -> bytes:
        number = wasm.load_i32(wasm.get(_ROW_NUMBERS) + slot + wasm.I32_ADD, slot_offset + 4 * lane)
        return number + wasm.i32(8 * node.shape[0]) + wasm.I32_MUL + within + wasm.I32_ADD

    first = _load(row(0), offset, 8 * i.paired)
    return wasm.load_second(row(1), offset, first) if j.paired else first
