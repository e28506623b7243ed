"""Turns the recorded assignments into one function, choosing which values are worth keeping in memory."""

from collections.abc import Iterator

from backprop_lab.kernel import wasm
from backprop_lab.kernel.loops import Loops
from backprop_lab.kernel.memory import Memory
from backprop_lab.kernel.tensor import (
    Assignment,
    Elementwise,
    Fold,
    Number,
    Product,
    Stored,
    Table,
    Tensor,
    Transposed,
)


def compile_journal(memory: Memory) -> wasm.Function:
    """A function that carries out the assignments made since the last call."""
    assignments = list(memory.journal)
    memory.journal.clear()
    loops, code = Loops(memory), []

    def keep(node: Tensor) -> None:
        home = memory.array(*node.shape)
        code.append(loops.fill((home, node)))
        loops.homes[node] = home

    # An update goes element by element, so its arrays are made in one pass, with nothing stored on the way.
    uses, grid = _uses(assignments), assignments[0][0].grid
    by_element = grid != (1, 1) and not any(isinstance(node, Fold | Product | Transposed) for node in uses)
    for node, count in uses.items():
        if isinstance(node, Table):
            loops.homes[node] = memory.holding(node.values)
        elif count > 1 and not isinstance(node, Number | Stored | Transposed):
            if by_element and node.grid == grid:
                loops.shared.add(node)
            else:
                keep(node)

    def reads(node: Tensor) -> Iterator[Stored]:
        if isinstance(node, Stored):
            yield node
        elif node not in loops.homes:
            for operand in node.operands:
                yield from reads(operand)

    # A value that reads what an earlier pass overwrites is worked out beforehand.
    passes = [[pair for pair in assignments if pair[0].grid == grid]] if by_element else []
    passes += [[pair] for pair in assignments if not (by_element and pair[0].grid == grid)]
    written: list[Stored] = []
    for pairs in passes:
        for _, value in pairs:
            if any(read.overlaps(target) for read in reads(value) for target in written):
                keep(value)
        written += [target for target, _ in pairs]
    code += [loops.fill(*pairs) for pairs in passes]
    return wasm.Function(b"".join(code) + wasm.i32(0), loops.locals)


def _uses(assignments: list[Assignment]) -> dict[Tensor, int]:
    """Every value, after its operands, with more than 1 if an element of it is needed more than once."""
    uses: dict[Tensor, int] = {}

    def visit(node: Tensor, reused: bool, in_fold: bool) -> None:
        folds = isinstance(node, Fold | Product)
        for operand in () if node in uses else node.operands:
            spread = isinstance(node, Elementwise) and operand.grid != node.grid
            visit(operand, spread or isinstance(node, Product | Transposed), folds or in_fold)
        uses[node] = uses.get(node, 0) + (2 if reused or (folds and in_fold) else 1)

    for target, value in assignments:
        visit(value, value.grid != target.grid, False)
    return uses
