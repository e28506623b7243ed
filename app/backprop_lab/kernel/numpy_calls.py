"""Turns recorded assignments into a straight line of numpy calls that allocate nothing.

For wide layers on big batches, a desktop's numpy outruns WebAssembly, whose vectors are only two lanes wide.
Each result goes into the buffer that was last finished with, which is the likeliest to be in the cache.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from backprop_lab.kernel.tensor import (
    Assignment,
    Elementwise,
    Fold,
    Gathered,
    Number,
    Product,
    Stored,
    Table,
    Tensor,
    Transposed,
)
from backprop_lab.model.arrays import Array


def numpy_routine(
    assignments: Sequence[Assignment], memory: Array, arguments: Sequence[Gathered] = ()
) -> Callable[..., None]:
    """A function of the arguments' arrays, which carries out the assignments on this memory."""
    return _Writer(memory, arguments).function(assignments)


class _Writer:
    def __init__(self, memory: Array, arguments: Sequence[Gathered]) -> None:
        self._memory, self._lines = memory, list[str]()
        self._arguments = [f"given{place}" for place in range(len(arguments))]
        self._names: dict[Tensor, str] = dict(zip(arguments, self._arguments, strict=True))
        self._objects: dict[str, Any] = {}  # what the function's global names stand for
        self._uses = Counter[Tensor]()  # that are still to come
        self._borrowed: dict[Tensor, list[str]] = {}  # the pile that each value's buffer goes back to
        self._spare = defaultdict[object, list[str]](list)
        self._constants: dict[object, str] = {}

    def function(self, assignments: Sequence[Assignment]) -> Callable[..., None]:
        # A value that is only moved is copied first, in case another assignment overwrites it.
        assignments = [
            (t, Elementwise("positive", (v,)) if isinstance(v, Stored) else v) for t, v in assignments
        ]
        for _, value in assignments:
            self._count(value)
        copies = []
        for target, value in reversed(assignments):  # the last layer first, so that its buffers are soon free
            if (name := self._value(value, target)) != self._value(target):
                copies.append((self._value(target), name))
            else:
                self._release(value)
        for home, name in copies:
            self._call(np.copyto, home, name)
        exec(f"def routine({', '.join(self._arguments)}):\n " + "\n ".join(self._lines), self._objects)
        routine: Callable[..., None] = self._objects["routine"]
        return routine

    def _count(self, node: Tensor) -> None:
        self._uses[node] += 1
        if self._uses[node] == 1:
            for operand in node.operands:
                self._count(operand)

    def _release(self, node: Tensor) -> None:
        self._uses[node] -= 1
        if not self._uses[node]:
            if node in self._borrowed:
                self._borrowed.pop(node).append(self._names[node])
            elif isinstance(node, Transposed):
                self._release(node.operands[0])

    def _name(self, thing: object) -> str:
        name = f"v{len(self._objects)}"
        self._objects[name] = thing
        return name

    def _call(self, function: object, *arguments: str) -> None:
        self._lines.append(f"{self._name(function)}({', '.join(arguments)})")

    def _filled(self, grid: tuple[int, int], value: float) -> str:
        if (grid, value) not in self._constants:
            self._constants[grid, value] = self._name(np.full(grid, value, order="F"))
        return self._constants[grid, value]

    def _value(self, node: Tensor, target: Stored | None = None) -> str:
        """The name of an array with the node's elements, which is the target's if they can go straight there."""
        if node not in self._names:
            if isinstance(node, Stored):
                name = self._name(self._memory[node.address // 8 : node.end // 8].reshape(node.grid))
            elif isinstance(node, Number | Table):
                name = self._name(np.array(node.value) if isinstance(node, Number) else node.values)
            elif isinstance(node, Transposed):
                name = f"{self._value(node.operands[0])}.T"
            else:
                name = self._worked_out(node, target)
            self._names[node] = name
        return self._names[node]

    def _worked_out(self, node: Tensor, target: Stored | None) -> str:
        operands = [self._value(operand) for operand in node.operands]
        in_place = isinstance(node, Elementwise) and node.name != "select"
        for operand in node.operands if in_place else ():
            self._release(operand)
        if target is not None and target.grid == node.grid and not any(self._reads_to_come(target)):
            out = self._value(target)
        else:
            pile = self._borrowed[node] = self._spare[node.grid, node.is_mask]
            kind = bool if node.is_mask else float
            out = pile.pop() if pile else self._name(np.empty(node.grid, kind, order="F"))
        self._write(node, operands, out)
        for operand in () if in_place else node.operands:
            self._release(operand)
        return out

    def _reads_to_come(self, target: Stored) -> Iterator[bool]:
        return (isinstance(n, Stored) and n.overlaps(target) for n, uses in self._uses.items() if uses)

    def _write(self, node: Tensor, operands: list[str], out: str) -> None:
        """Where numpy has several ways to the same result, this takes the quickest."""
        if isinstance(node, Product) and node.length == 1:
            self._call(np.multiply, *operands, out)
        elif isinstance(node, Product):
            self._product(operands[0], operands[1], out)
        elif isinstance(node, Fold) and node.name == "add" and node.over_columns:
            self._product(operands[0], self._filled((node.length, 1), 1.0), out)
        elif isinstance(node, Fold) and node.name == "add":
            self._product(self._filled((1, node.length), 1.0), operands[0], out)
        elif isinstance(node, Fold):
            self._call(getattr(np, node.name).reduce, *operands, f"{node.over_columns:d}, None, {out}, True")
        elif isinstance(node, Elementwise) and node.name == "select":
            yes, no, condition = operands
            self._call(np.copyto, out, no)
            self._call(np.copyto, out, yes, f"where={condition}")
        elif isinstance(node, Elementwise) and node.name == "bitwise_and" and not node.is_mask:
            self._call(np.copyto, out, operands[0])  # a truth, as 1 or 0
        elif isinstance(node, Elementwise):
            if node.name in ("maximum", "minimum") and isinstance(bound := node.operands[1], Number):
                operands[1] = self._filled(node.grid, bound.value)
            self._call(getattr(np, node.name), *map(self._bare, operands), f"out={out}")

    def _product(self, left: str, right: str, out: str) -> None:
        """`dot` starts sooner than `matmul`, but needs its result row by row, and clears that first."""
        result = self._objects[out]
        small = result.flags.c_contiguous and result.size <= 4096
        self._call(np.ndarray.dot if small else np.matmul, left, right, out)

    def _bare(self, name: str) -> str:
        """A single number with no axes, so that there is nothing to broadcast."""
        array = self._objects.get(name)
        return self._name(array.reshape(())) if array is not None and array.size == 1 else name
