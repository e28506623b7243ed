"""Stand-ins for numpy arrays, of up to two axes, that record what is done to them."""

from collections.abc import Callable
from math import log, prod
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from backprop_lab.kernel import elementary, wasm
from backprop_lab.model.arrays import Array

Shape = tuple[int, ...]
_TRUTHS = {"equal", "not_equal", "less", "greater", "less_equal", "greater_equal"}
_LOGIC = {"bitwise_and", "bitwise_or", "invert"}


class Tensor(NDArrayOperatorsMixin):
    shape: Shape
    operands: tuple["Tensor", ...] = ()
    is_mask = False  # whether its lanes hold all ones or all zeros, as a comparison leaves them

    __hash__ = object.__hash__

    @property
    def grid(self) -> tuple[int, int]:
        """The shape as rows and columns."""
        rows, columns = (1, 1, *self.shape)[-2:]
        return rows, columns

    def __bool__(self) -> bool:
        raise TypeError("The model may not branch on a value: use np.where.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            (target,) = options["out"]
            return target.assign(ufunc(*inputs))
        name = ufunc.__name__
        if name in _COMPOSED:
            return _COMPOSED[name](*inputs)
        if name in _LOGIC:
            return Elementwise(name, tuple(map(_mask, inputs)), is_mask=True)
        if method != "__call__" or not (name in wasm.LANES or name in elementary.FUNCTIONS):
            return NotImplemented
        operands = tuple(map(tensor, inputs))
        if name == "divide" and operands[1].grid == (1, 1) != operands[0].grid:
            return operands[0] * (1 / operands[1])  # one slow division in place of many
        for place in (0, 1) if name == "multiply" else ():
            one, other = operands[place], operands[1 - place]
            if isinstance(one, Number) and one.value == 1 and one.shape in ((), other.shape):
                return other
        return Elementwise(name, operands, is_mask=name in _TRUTHS)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        composed = _COMPOSED.get(function.__name__)
        return composed(*args, **options) if composed else NotImplemented

    @property
    def T(self) -> "Tensor":
        return Transposed(self)

    def sum(self, axis: int, keepdims: bool = False) -> "Tensor":
        return self._folded("add", axis, keepdims)

    def max(self, axis: int, keepdims: bool = False) -> "Tensor":
        return self._folded("maximum", axis, keepdims)

    def min(self, axis: int, keepdims: bool = False) -> "Tensor":
        return self._folded("minimum", axis, keepdims)

    def _folded(self, name: str, axis: int, keepdims: bool) -> "Tensor":
        return tensor(self) if keepdims and self.shape[axis] == 1 else Fold(name, self, axis, keepdims)


class Number(Tensor):
    def __init__(self, value: float, shape: Shape = ()) -> None:
        self.value, self.shape = float(value), shape


class Table(Tensor):
    """An array that is known while recording."""

    def __init__(self, values: Array) -> None:
        self.values, self.shape = values, values.shape


class Stored(Tensor):
    """Values in the kernel's memory, row after row. Assignments to them go into a shared journal."""

    def __init__(self, address: int, shape: Shape, journal: list["Assignment"]) -> None:
        self.address, self.shape, self.journal = address, shape, journal

    def __getitem__(self, index: Any) -> "Stored":
        first, last, _ = (index[-1] if isinstance(index, tuple) else index).indices(self.shape[-1])
        return Stored(self.address + 8 * first, (last - first,), self.journal)

    def reshape(self, *shape: int) -> "Stored":
        return Stored(self.address, shape, self.journal)

    def assign(self, value: Any) -> "Stored":
        """A routine's assignments all read the values from before any of them."""
        self.journal.append((self, tensor(value)))
        return self

    @property
    def end(self) -> int:
        return self.address + 8 * prod(self.shape)

    def overlaps(self, other: "Stored") -> bool:
        return self.address < other.end and other.address < self.end


Assignment = tuple[Stored, Tensor]


class Gathered(Tensor):
    """Rows of a stored table, as columns. The routine's argument points at their row numbers."""

    def __init__(self, table: Stored, count: int) -> None:
        self.table, self.shape = table, (table.shape[1], count)


class Transposed(Tensor):
    def __init__(self, operand: Tensor) -> None:
        self.operands, self.shape = (operand,), operand.shape[::-1]


class Elementwise(Tensor):
    def __init__(self, name: str, operands: tuple[Tensor, ...], is_mask: bool = False) -> None:
        self.name, self.operands, self.is_mask = name, operands, is_mask
        rows, columns = zip(*(operand.grid for operand in operands), strict=True)
        self.shape = (max(rows), max(columns))[2 - max(len(operand.shape) for operand in operands) :]


class Fold(Tensor):
    """An operand combined along one axis, from its first element to its last."""

    def __init__(self, name: str, operand: Tensor, axis: int, keepdims: bool) -> None:
        axis %= len(operand.shape)
        self.name, self.operands, self.length = name, (tensor(operand),), operand.shape[axis]
        self.over_columns = axis == len(operand.shape) - 1
        self.shape = (*operand.shape[:axis], *(1,) * keepdims, *operand.shape[axis + 1 :])
        if self.over_columns and not keepdims and operand.grid[0] > 1:
            raise TypeError("Combine the columns of a matrix with keepdims=True.")


class Product(Tensor):
    """A matrix product."""

    name = "add"

    def __init__(self, left: Tensor, right: Tensor) -> None:
        self.operands, self.shape, self.length = (left, right), (left.shape[0], right.shape[1]), left.shape[1]


def tensor(value: Any) -> Tensor:
    """Any operand as a tensor of numbers."""
    if isinstance(value, Tensor):
        return Elementwise("bitwise_and", (value, Number(1))) if value.is_mask else value
    return Table(np.asarray(value, dtype=np.float64)) if np.ndim(value) else Number(value)


def _mask(value: Any) -> Tensor:
    if isinstance(value, Tensor) and value.is_mask:
        return value
    return Elementwise("not_equal", (tensor(value), Number(0)), is_mask=True)


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, int) and exponent > 0:
        return prod([base] * exponent)
    return np.exp(exponent * (np.log(base) if isinstance(base, Tensor) else log(base)))


# numpy's calls that are not one instruction each.
_COMPOSED: dict[str, Callable[..., Any]] = {
    "matmul": lambda left, right: Product(tensor(left), tensor(right)),
    "where": lambda condition, yes, no: Elementwise("select", (tensor(yes), tensor(no), _mask(condition))),
    "ones_like": lambda like: Number(1, like.shape),
    "zeros_like": lambda like: Number(0, like.shape),
    "power": _power,
    "square": lambda x: x * x,
    "sign": lambda x: (x > 0) * 1.0 - (x < 0),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "logaddexp": lambda a, b: np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b))),
}
