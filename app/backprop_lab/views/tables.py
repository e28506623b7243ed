"""The three tables of "One step, all numbers", as lines that any format can write."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from backprop_lab.model import quantities
from backprop_lab.model.activations import HIDDEN
from backprop_lab.model.losses import LOSSES
from backprop_lab.model.network import Network
from backprop_lab.model.optimisers import OPTIMISERS
from backprop_lab.model.quantities import L, Quantity
from backprop_lab.model.record import Record
from backprop_lab.views.formulas import Constant, formula, front_factor
from backprop_lab.views.lines import Display, Line, Remark, Value, as_text, in_symbols, with_numbers
from backprop_lab.views.notation import Notation, Symbol, working_letter
from backprop_lab.views.numbers import counted, listed
from backprop_lab.views.reading import reading, verdict

MOST_COLUMNS = 8  # of inputs, and of hidden values, in the forward table


@dataclass(frozen=True)
class Table:
    title: str
    head: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]  # a row's first cell is its heading
    notes: tuple[Line, ...] = ()
    breaks: tuple[tuple[int, str], ...] = ()  # rows before which a new stage begins, and its name


def equation(record: Record, q: Quantity, notation: Notation) -> Line:
    """symbol = formula = numbers = value."""
    right = formula(record, q)
    return (
        notation.symbol(q),
        " = ",
        *in_symbols(right, notation),
        " = ",
        *with_numbers(right),
        " = ",
        Value(q),
    )


def forward_table(record: Record, notation: Notation, examples: Sequence[int]) -> Table:
    experiment = record.experiment
    net, notes = experiment.network, [equation(record, L, notation)]

    def across(kind: str, layer: int, count: int) -> list[Quantity]:
        return [Quantity(kind, layer, j) for j in range(1, count + 1)]

    neurons = [q for layer in range(1, net.depth) for q in across("a", layer, net.sizes[layer])]
    hidden = [q.as_kind("z") for q in neurons if len(neurons) <= 3] + neurons[-MOST_COLUMNS:]
    columns = across("x", 0, min(net.sizes[0], MOST_COLUMNS)) + across("y", 0, net.sizes[-1]) + hidden
    columns += across("yhat", 0, net.sizes[-1]) + across("e", 0, net.sizes[-1])
    if max(len(neurons), net.sizes[0]) > MOST_COLUMNS:
        notes.append(("Some inputs or hidden neurons are left out here. The next table has them all.",))
    head: list[Line] = [(Symbol("k"),), *((notation.symbol(q),) for q in columns)]
    remarks = () if experiment.data.kind == "values" else (reading, verdict)
    head += [("Reads as",), ("Correct",)][: len(remarks)]

    def row(k: int) -> tuple[Line, ...]:
        cells = [Value(q._replace(k=k)) for q in columns] + [
            Remark(Quantity("yhat", 0, 1, 0, k), say) for say in remarks
        ]
        return (f"{k} (held out)" if k - 1 in experiment.held_rows else str(k),), *((cell,) for cell in cells)

    key = f"a = {HIDDEN[net.hidden_activation].symbol}(z), " if neurons else ""
    title = f"Forward pass: {key}e = ŷ − y"
    return Table(title, tuple(head), tuple(map(row, examples)), tuple(notes))


@lru_cache(maxsize=4)
def example_rows(net: Network) -> tuple[Quantity, ...]:
    """The rows of the second table, for example 1. Inputs get rows where the first table cannot hold them."""
    inputs = [Quantity("x", 0, i, 0, 1) for i in range(1, net.sizes[0] + 1) if net.sizes[0] > MOST_COLUMNS]
    return *inputs, *quantities.example_quantities(net, 1)


def stage(q: Quantity) -> str:
    return {"slope": "Backward", "delta": "Backward", "term": "This example's term in each gradient"}.get(
        q.kind, "Forward"
    )


def example_table(record: Record, notation: Notation, k: int, shown: slice = slice(None)) -> Table:
    net = record.experiment.network
    chosen = [q._replace(k=k) for q in example_rows(net)[shown]]
    formulas = [formula(record, q) for q in chosen]
    rows = tuple(
        ((notation.symbol(q),), in_symbols(right, notation), with_numbers(right), (Value(q),))
        for q, right in zip(chosen, formulas, strict=True)
    )
    breaks = tuple(
        (at, stage(q)) for at, q in enumerate(chosen) if not at or stage(q) != stage(chosen[at - 1])
    )
    own = "½ Σ e²" if net.sizes[-1] > 1 else "½e²"
    note = f"ℓ is this example's {own if LOSSES[net.loss].squared else 'cross-entropy'}, and δ = ∂ℓ/∂z."
    head = (("Quantity",), ("Formula",), ("With the numbers",), ("Value",))
    return Table(f"Example {k}, forward and backward", head, rows, ((note,),), breaks)


@lru_cache(maxsize=4)
def update_rows(net: Network) -> tuple[Quantity, ...]:
    return tuple(quantities.parameters(net, range(net.depth, 0, -1)))


def _terms(record: Record, gradient: Quantity) -> Line:
    return with_numbers(formula(record, gradient, 4))


def _terms_text(record: Record, gradient: Quantity, display: Display) -> str:
    return as_text(_terms(record, gradient), record, display)


def batch_in_words(record: Record) -> str:
    """Such as “examples 3, 4 and 1”."""
    examples = [str(row + 1) for row in record.batch[:12].tolist()] + ["others"] * (len(record.batch) > 12)
    return f"example{'s' * (len(examples) > 1)} {listed(examples)}"


def _how_gradients_add_up(record: Record, _: Quantity, display: Display) -> str:
    experiment, batch = record.experiment, record.batch
    factor = "".join(
        f"{p.symbol[1:-1]} = {p.value}" if isinstance(p, Constant) else str(p)
        for p in front_factor(record)[:1]
    )
    times = f"{factor.removesuffix(' · ')} times " if factor else ""
    penalty = ", plus λw for a weight" if experiment.l2 else ""
    which = f"The next batch is {batch_in_words(record)}. " * (experiment.steps_per_epoch > 1)
    return f"{which}Each gradient is {times}the sum of {counted(len(batch), 'term')}{penalty}."


def update_table(record: Record, notation: Notation, shown: slice = slice(None)) -> Table:
    """Like the others, its layout is the same at every step: whatever depends on the batch is a Remark."""
    experiment = record.experiment
    working = tuple(OPTIMISERS[experiment.optimiser].formulas)
    head: list[Line] = [("Parameter",), ("Value now",), ("From the examples' terms",), ("Gradient",)]
    head += [*((Symbol(working_letter(kind)),) for kind in working), ("After one step",)]

    def row(p: Quantity) -> tuple[Line, ...]:
        g = p.as_kind("gradient")
        terms = _terms(record, g) if experiment.steps_per_epoch == 1 else (Remark(g, _terms_text),)
        return (
            (notation.symbol(p),),
            (Value(p),),
            terms,
            *((Value(p.as_kind(kind)),) for kind in ("gradient", *working, "new")),
        )

    notes: list[Line] = [(Remark(Quantity("step"), _how_gradients_add_up),)]
    if experiment.schedule.kind != "constant":
        notes.append(equation(record, Quantity("rate"), notation))
    first = update_rows(experiment.network)[shown][0]
    notes += [equation(record, first.as_kind(kind), notation) for kind in (*working, "new")]
    if not experiment.train_biases:
        notes.append(("The biases are frozen: they have gradients, but do not move.",))
    rows = tuple(map(row, update_rows(experiment.network)[shown]))
    return Table("The update, output layer first", tuple(head), rows, tuple(notes))


def step_tables(record: Record, notation: Notation, k: int = 1, most_rows: int | None = None) -> list[Table]:
    """All three tables, each cut to a number of rows if that is given."""
    count, shown = len(record.experiment.data), slice(most_rows)
    return [
        forward_table(record, notation, range(1, count + 1)[shown]),
        example_table(record, notation, k, shown),
        update_table(record, notation, shown),
    ]
