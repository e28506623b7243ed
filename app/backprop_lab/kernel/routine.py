"""Turns the recorded assignments into one function, choosing which values are worth keeping in memory."""

from collections import Counter
from collections.abc import Iterator

from backprop_lab.kernel import wasm
from backprop_lab.kernel.loops import Loops
from backprop_lab.kernel.memory import Memory
from backprop_lab.kernel.tensor import Elementwise, Fold, Number, Product, Stored, Table, Tensor, Transposed


def compile_journal(memory: Memory) -> wasm.Function:
    """A function that carries out the assignments made since the last call."""
    assignments = list(memory.journal)
    memory.journal.clear()
    loops, code = Loops(memory), []

    def keep(node: Tensor) -> None:
        home = memory.array(*node.shape)
        code.append(loops.fill(home, node))
        loops.homes[node] = home

    for node in _worth_keeping(assignments):
        if isinstance(node, Table):
            loops.homes[node] = memory.holding(node.values)
        else:
            keep(node)

    def reads(node: Tensor) -> Iterator[Stored]:
        if isinstance(node, Stored):
            yield node
        elif node not in loops.homes:
            for operand in node.operands:
                yield from reads(operand)

    # A value that reads what an earlier assignment overwrites is worked out beforehand.
    for place, (_, value) in enumerate(assignments):
        earlier = [target for target, _ in assignments[:place]]
        if any(read.overlaps(target) for read in reads(value) for target in earlier):
            keep(value)
    code += [loops.fill(target, value) for target, value in assignments]
    return wasm.Function(b"".join(code) + wasm.i32(0), loops.locals)


def _worth_keeping(assignments: list[tuple[Stored, Tensor]]) -> list[Tensor]:
    """The values, in order, of which an element is needed more than once. The rest are worked out in passing."""
    uses: Counter[Tensor] = Counter()
    order: list[Tensor] = []

    def visit(node: Tensor, reused: bool, in_fold: bool) -> None:
        folds = isinstance(node, Fold | Product)
        first = node not in uses
        uses[node] += 2 if reused or isinstance(node, Table) or (folds and in_fold) else 1
        if not first:
            return
        for operand in node.operands:
            spread = isinstance(node, Elementwise) and operand.grid != node.grid
            visit(operand, spread or isinstance(node, Product | Transposed), folds or in_fold)
        order.append(node)

    for target, value in assignments:
        visit(value, value.grid != target.grid, False)
    return [node for node in order if uses[node] > 1 and not isinstance(node, Number | Stored | Transposed)]
