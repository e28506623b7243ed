"""The Python API: load an experiment, step it, and read any number by its id."""

import json
from collections.abc import Mapping, Sequence
from operator import index
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from backprop_lab.kernel.engine import engine_for, suits_numpy
from backprop_lab.lessons.examples import EXAMPLES
from backprop_lab.model import limits, quantities
from backprop_lab.model.arrays import Array
from backprop_lab.model.errors import Refusal, quoted, suggestion
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.formats.data_file import importing, reading_table
from backprop_lab.model.formats.experiment_file import experiment_content, top_level
from backprop_lab.model.formats.fields import Fields, parse_json
from backprop_lab.model.formats.link import is_link, read_link
from backprop_lab.model.formats.run_file import as_text, read_run, run_content
from backprop_lab.model.formats.text import decode
from backprop_lab.model.jobs import finish
from backprop_lab.model.record import Record
from backprop_lab.model.run import Run
from backprop_lab.model.stepper import Stepper

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from backprop_lab.views.export.subject import Subject
    from backprop_lab.views.verdict import Report

__all__ = ["Lab", "Refusal", "load"]

Source = str | PathLike[str] | Mapping[str, Any]


class Lab:
    """An experiment at some step of its run."""

    def __init__(self, run: Run, notes: Sequence[str] = ()) -> None:
        self._stepper = Stepper(run)
        self.notes = tuple(notes)  # what was done to data from a CSV file

    @property
    def run(self) -> Run:
        return self._stepper.run

    @property
    def experiment(self) -> Experiment:
        return self._stepper.experiment

    @property
    def record(self) -> Record:
        return self._stepper.record

    def step(self, count: int = 1) -> "Lab":
        """Make this many updates, or go back if it is negative. A run that diverges stops short."""
        self._stepper.step(index(count))
        return self

    @property
    def steps(self) -> int:
        """The number of updates so far."""
        return self._stepper.state.step

    @property
    def diverged(self) -> bool:
        """Whether training stopped here because the next step overflows."""
        return self._stepper.diverged

    def __getitem__(self, quantity: str) -> float:
        """Any number of the current step, such as `W1_2_1`, `delta1_2_k3` or `L`."""
        return self.record[quantity]

    def __setitem__(self, quantity: str, value: float) -> None:
        """Change a weight, a bias or `alpha` from this step on."""
        q = quantities.parse(quantity, self.experiment)
        if q.kind not in ("value", "alpha"):
            raise Refusal(f"{quantity} is computed. Only a weight, a bias or alpha can be set.")
        low = -limits.MAGNITUDE if q.layer else 0
        number = Fields({quantity: float(value)}, [quantity]).number(quantity, None, low)
        run, before = self.run, self.experiment
        run.edit(before.network.index(q.layer, q.j, q.i) if q.layer else None, number)
        if not run.step and suits_numpy(run.experiment) != suits_numpy(before):
            self._stepper = Stepper(Run(run.experiment, engine_for))

    @property
    def loss(self) -> float:
        """L over all the training data."""
        return self.record.loss

    @property
    def outputs(self) -> Array:
        """ŷ, with a row for each example."""
        return self.record.outputs(self.experiment.x)

    @property
    def parameters(self) -> list[dict[str, Array]]:
        """One {"W", "b"} for each layer. Rows of W are neurons."""
        return self._by_layer(self._stepper.state.theta)

    @property
    def gradients(self) -> list[dict[str, Array]]:
        """The gradient of L over all the training data, laid out like the parameters."""
        return self._by_layer(self.record.full_gradient)

    def _by_layer(self, theta: Array) -> list[dict[str, Array]]:
        return [
            {"W": W.copy(), "b": b[:, 0].copy()} for W, b in self.experiment.network.layers(theta).values()
        ]

    def check(
        self,
        answers: Mapping[str, Any] | None = None,
        *,
        gradients: Sequence[Any] | None = None,
        new_parameters: Sequence[Any] | None = None,
    ) -> "Report":
        """Judge your own numbers for this step, and name the mistake behind any that are wrong.

        `answers` maps ids to numbers, or to text such as "0.2500". `gradients` and `new_parameters` are laid
        out like `parameters`. Print the result, or read its `correct`, `first_wrong` and `mistakes`.
        """
        from backprop_lab.lessons.checker.handed import check_handed
        from backprop_lab.views.verdict import report

        return report(*check_handed(self.record, answers or {}, gradients, new_parameters))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file from which the page, the commands and `load` resume exactly here."""
        Path(path).write_text(as_text(run_content(self.run)), encoding="utf-8")

    def subject(
        self,
        *,
        plane: Sequence[int] = (1, 2),
        output: int = 1,
        decimals: int = 4,
        transposed: bool = False,
        **options: Any,
    ) -> "Subject":
        """This step, with the options that `figure` and `export` take. See docs/figures.md."""
        from backprop_lab.views.export.subject import Options, Subject, checked
        from backprop_lab.views.lines import Display
        from backprop_lab.views.plane import Slice

        across, up = plane
        chosen = Options(slice=Slice(across, up, output), display=Display(decimals, transposed), **options)
        return checked(Subject(self.run, self.record, chosen))

    def figure(
        self,
        kind: str | Sequence[str] = "summary",
        ax: "Axes | None" = None,
        *,
        at: Sequence[int] | None = None,
        **options: Any,
    ) -> "Figure":
        """A matplotlib figure: summary, map, network, loss, hidden, or a strip of maps `at` some steps.

        Several kinds are put side by side. With `ax`, one picture is drawn there and its figure returned.
        """
        from backprop_lab.figures import kinds

        subject, names = self.subject(**options), [kind] if isinstance(kind, str) else kind
        return finish(kinds.sheet(subject, names, at)) if ax is None else kinds.on_axes(subject, names, ax)

    def export(self, format: str, path: str | PathLike[str] | None = None, **options: Any) -> str:
        """A program (numpy, pytorch, java), the tables (csv, markdown, latex) or the loss (history).

        The text is returned, and also written to `path` if that is given.
        """
        from backprop_lab.views.export.formats import exporting, format_named

        chosen = format_named(format)
        text = finish(exporting(self.subject(**options), chosen))
        if path is not None:
            Path(path).write_text(text, encoding=chosen.encoding)
        return text

    def _repr_html_(self) -> str:
        from backprop_lab.views.export.notebook import notebook_html

        return str(notebook_html(self.subject(rows=40)))

    def __repr__(self) -> str:
        return f"<Lab {'-'.join(map(str, self.experiment.network.sizes))} at step {self.steps:,}>"


def read_text(path: str | PathLike[str]) -> str:
    limits.check_file_size(Path(path).stat().st_size)
    with Path(path).open("rb") as file:
        return decode(file.read(limits.FILE_BYTES + 1))


def _content(source: Source) -> Any:
    if isinstance(source, Mapping):
        return json.loads(json.dumps(dict(source), default=lambda value: value.tolist()))  # numpy arrays too
    if isinstance(source, str) and is_link(source) and ("://" in source or source.startswith("#")):
        return read_link(source)
    if isinstance(source, str) and not Path(source).is_file():
        if source in EXAMPLES:
            return experiment_content(EXAMPLES[source].experiment())
        if not Path(source).exists():
            raise Refusal(
                f"There is no file or example called {quoted(source)}. {suggestion(source, EXAMPLES)}"
            )
    return parse_json(read_text(source))


def load(
    source: Source = "xor",
    *,
    data: str | PathLike[str] | None = None,
    target: str | None = None,
    inputs: Sequence[str] | None = None,
    classes: bool = False,
    standardise: bool | None = None,
) -> Lab:
    """Open an experiment file, a shared link, an example by its name, or a dict of a file's keys.

    `data` is a CSV file to train on instead, with its `target` column and, if not all the other columns of
    numbers, its `inputs`. `classes` reads a target of numbers as labels. Inputs from a CSV file are
    standardised unless `standardise`, or the experiment file, says otherwise.
    """
    fields = top_level(_content(source))
    if data is None:
        if target is not None or inputs is not None or classes or standardise is not None:
            raise Refusal("target, inputs, classes and standardise describe a CSV file: give its data too.")
        return Lab(read_run(fields, engine_for))
    table = finish(reading_table(read_text(data)))
    if target is None:
        raise Refusal(f"Name the data's target column. {suggestion('', table.names)}")
    chosen = None if inputs is None else [table.column(name) for name in inputs]
    softmax = fields.content.get("output") == "softmax"  # which can only mean classes
    imported = finish(importing(table, table.column(target), chosen, classes or softmax))
    if standardise is not None:
        fields.content["standardise"] = standardise
    elif "inputs" in fields:
        fields.content.pop("standardise", None)  # it spoke of the file's own data
    run, notes = read_run(fields, engine_for, imported.data), list(imported.notes)
    if run.experiment.standardise:
        notes.append(
            "Inputs are standardised: each has its mean taken off and is divided by its standard deviation."
        )
    if "run" in fields:
        notes.append("The saved progress was on other data, so the run begins again at step 0.")
    return Lab(run, notes)
