"""The form in which a learner types or pastes their numbers for the current step."""

from contextlib import suppress
from dataclasses import dataclass, field

from backprop_lab.lessons.checker.answers_file import read_paste
from backprop_lab.lessons.checker.digits import Given, given
from backprop_lab.lessons.checker.judge import checking
from backprop_lab.lessons.checker.order import is_worked_out, position
from backprop_lab.lessons.checker.verdict import Verdict
from backprop_lab.model import quantities
from backprop_lab.model.errors import Refusal
from backprop_lab.model.losses import LOSSES
from backprop_lab.model.quantities import L, Quantity
from backprop_lab.page.actions import Event, action
from backprop_lab.page.panels.feedback import STATUS_WORDS, feedback, spoken
from backprop_lab.page.session import Session
from backprop_lab.page.view import LONGEST_ANSWER, MOST_ANSWERS
from backprop_lab.page.widgets import Pages, button, fold, note, paged, row, text_area, text_input, wired
from backprop_lab.views.answer_grid import Grid, example_grid, grid_markup, parameter_grid
from backprop_lab.views.markup import Content, Markup, h, join
from backprop_lab.views.notation import mathml
from backprop_lab.views.numbers import brief, counted, exact, trimmed
from backprop_lab.views.tables import batch_in_words, update_rows

EXAMPLES_SHOWN, ROWS_SHOWN = 4, 24
MOST_KEPT = 30  # forms, so that Back and Undo find the numbers that were typed


@dataclass
class Form:
    texts: dict[Quantity, str] = field(default_factory=dict)
    checked: bool = False  # from then on, the verdict follows every change
    announced: Verdict | None = None


@dataclass
class Forms:
    by_step: dict[str, Form] = field(default_factory=dict)
    paste: str = ""


def _problem(session: Session) -> str:
    """The numbers belong to one step of one problem. Retyping a weight keeps them, and a new exercise does not."""
    experiment, net = session.experiment, session.experiment.network
    return " ".join(
        map(
            str,
            (
                *net.sizes,
                net.output,
                experiment.optimiser,
                len(experiment.data),
                experiment.seed,
                session.run.step,
            ),
        )
    )


def _form(session: Session, keep: bool = True) -> Form:
    key, forms, view = _problem(session), session.state(Forms).by_step, session.view
    if key not in forms and (keep or key == view.answers_for):
        forms[key] = Form()
        for name, text in view.answers if key == view.answers_for else ():
            with suppress(Refusal):  # a file may name a quantity that this network lacks
                forms[key].texts[quantities.parse(name, session.experiment)] = text
        if len(forms) > MOST_KEPT:
            del forms[next(iter(forms))]
    return forms.get(key) or Form()


def _write(session: Session, texts: dict[Quantity, str]) -> None:
    """The latest form is part of the view, so that it is saved with the work."""
    form = _form(session)
    form.texts = {q: text[:LONGEST_ANSWER] for q, text in texts.items() if text}
    saved = tuple((q.id, text) for q, text in form.texts.items())[:MOST_ANSWERS]
    session.show(answers=saved, answers_for=_problem(session) if saved else "")


@action
def enter(session: Session, event: Event) -> None:
    _write(
        session, _form(session).texts | {quantities.parse(event.arg, session.experiment): event.value.strip()}
    )


@action
def check(session: Session, event: Event) -> None:
    form = _form(session)
    if not form.texts:
        raise Refusal("Type at least one of your numbers first.")
    form.checked, form.announced = True, None
    session.focus("#verdict")


@action
def clear(session: Session, event: Event) -> None:
    form = _form(session)
    session.state(Forms).paste = "\n".join(f"{q.id} = {text}" for q, text in form.texts.items())
    form.checked = False
    _write(session, {})
    session.say("Cleared. Your numbers are still under “Paste numbers”, if you want them back.")


@action
def keep_paste(session: Session, event: Event) -> None:
    session.state(Forms).paste = event.value


@action
def use_paste(session: Session, event: Event) -> None:
    numbers = read_paste(session.state(Forms).paste, session.experiment)
    _write(session, _form(session).texts | {q: number.text for q, number in numbers.items()})
    check(session, event)


def _example_rows(session: Session) -> list[Quantity]:
    return [line[0] for line in example_grid(session.experiment, [1]).rows]


@action
def go_to(session: Session, event: Event) -> None:
    """Turn to a number's field, and put the cursor in it."""
    q, at = quantities.parse(event.arg, session.experiment), session.state(Pages).at
    if q.of_parameter:
        at["parameters"] = update_rows(session.experiment.network).index(q.as_kind("value")) // ROWS_SHOWN
    elif q._replace(k=1) in (rows := _example_rows(session)):
        at["columns"], at["lines"] = (q.k - 1) // EXAMPLES_SHOWN, rows.index(q._replace(k=1)) // ROWS_SHOWN
    session.focus(f"#answers-enter-{q.id}")


def _read(form: Form) -> tuple[dict[Quantity, Given], dict[Quantity, str]]:
    """The numbers, and what is wrong with each text that is not one."""
    numbers, problems = {}, {}
    for q, text in form.texts.items():
        try:
            numbers[q] = given(text)
        except Refusal as refusal:
            problems[q] = str(refusal)
    return numbers, problems


class _Fields:
    def __init__(
        self, session: Session, form: Form, verdict: Verdict | None, problems: dict[Quantity, str]
    ) -> None:
        self.session, self.form, self.problems = session, form, problems
        self.notation = session.display.notation(session.record)
        self.statuses = {mark.quantity: mark.status for mark in verdict.marks} if verdict else {}
        self.shown: set[Quantity] = set()

    def cell(self, q: Quantity) -> Markup:
        if not is_worked_out(q) and q not in self.form.texts:
            return h(
                "td", trimmed(self.session.record[q], self.session.view.decimals), cls="number", data_ref=q.id
            )
        return h("td", self.field(q), cls="number")

    def field(self, q: Quantity) -> Markup:
        self.shown.add(q)
        status, words = "unread" if q in self.problems else self.statuses.get(q, ""), self.notation.words(q)
        sign, meaning = STATUS_WORDS[status]
        control = text_input(
            enter,
            self.form.texts.get(q, ""),
            q.id,
            size=7,
            maxlength=LONGEST_ANSWER,
            enterkeyhint="go",
            title=q.id,
            aria_label=f"Your {words}, {q.id}",
            aria_invalid="true" if status in ("wrong", "unread") else None,
            aria_describedby=f"mark-{q.id}" if status else None,
        )
        mark = (
            h("span", sign, id=f"mark-{q.id}", role="img", aria_label=meaning, title=meaning)
            if status
            else None
        )
        return h("span", control, mark, cls=f"entry {status}".strip())

    def table(self, grid: Grid, *extras: Content) -> Markup:
        body = h("div", grid_markup(grid, self.notation, self.cell), cls="scrolling")
        return h("section", h("h3", grid.title), body, extras)

    def loose(self, q: Quantity) -> Markup:
        return h("span", mathml(self.notation.symbol(q, True)), " = ", self.field(q), cls="field")

    def tables(self) -> Markup:
        session, experiment = self.session, self.session.experiment
        columns, turn_columns = paged(session, "columns", "examples", len(experiment.data), EXAMPLES_SHOWN)
        grid = example_grid(experiment, range(1, len(experiment.data) + 1)[columns])
        lines, turn_lines = paged(session, "lines", "quantities", len(grid.rows), ROWS_SHOWN)
        shown, turn = paged(
            session, "parameters", "parameters", experiment.network.parameter_count, ROWS_SHOWN
        )
        pagers = [
            row(h("span", what, cls="note"), pager)
            for what, pager in (("Examples", turn_columns), ("Rows", turn_lines))
            if pager
        ]
        loss = row(
            self.loose(L), note(LOSSES[experiment.network.loss].formula, " + ½ λ Σ w²" * bool(experiment.l2))
        )
        first = self.table(grid._replace(rows=grid.rows[lines]), pagers, loss)
        sample = Quantity("value", 1, 1, min(2, experiment.network.sizes[0]))
        key = mathml(self.notation.symbol(sample)), f" is the {self.notation.words(sample)}. "
        second = self.table(parameter_grid(experiment, shown), turn, note(key, _update_note(session)))
        rest = sorted(self.form.texts.keys() - self.shown, key=position)
        others = h(
            "section",
            h("h3", "Your other numbers"),
            row(map(self.loose, rest[:ROWS_SHOWN])),
            note(f"And {len(rest) - ROWS_SHOWN:,} more.") if len(rest) > ROWS_SHOWN else None,
        )
        return h("div", first, second, others if rest else None, cls="answer-tables")


def _update_note(session: Session) -> str:
    record, experiment = session.record, session.experiment
    return (
        f"α\u00a0=\u00a0{brief(record['rate'], 6)}."
        + f" λ = {exact(experiment.l2)}." * bool(experiment.l2)
        + f" The batch is {batch_in_words(record)}." * (experiment.steps_per_epoch > 1)
        + " The biases are frozen." * (not experiment.train_biases)
    )


def _verdict(session: Session, form: Form, numbers: dict[Quantity, Given]) -> Verdict | None:
    record, places = session.record, session.view.decimals
    if not form.checked or not numbers or not session.trainer.is_current:
        return None
    verdict = session.background.result(
        "verdict", (record, numbers, places), lambda: checking(record, numbers, places), at_once=0.1
    )
    if verdict and verdict is not form.announced:
        form.announced, session.announcement = verdict, spoken(session, verdict)
    return verdict


def _card(session: Session, form: Form, verdict: Verdict | None, problems: dict[Quantity, str]) -> Markup:
    unread = [
        h("p", button(q.id, go_to, q.id, id=None, cls="quiet"), f" {why}", cls="problem")
        for q, why in problems.items()
    ]
    if verdict:
        session.lit = [mark.quantity for mark in verdict.wrong[:1]]
        body = feedback(session, verdict, go_to)
    elif form.checked and len(form.texts) > len(problems):
        body = h("p", "Checking…")
    else:
        body = join(
            h("h3", "Where did it go wrong?"),
            h(
                "p",
                "Check finds your first wrong number, works it out beside yours, and says what you most likely did.",
            ),
            note(
                "Rounding is allowed for, and so are other books’ conventions. "
                "For a network of your own, set it up under “Network and data”."
            ),
        )
    kind = "" if not verdict else " done" if verdict.correct and not problems else " faulty"
    return h(
        "section",
        unread[:5],
        body,
        id="verdict",
        tabindex=-1,
        aria_label="Verdict",
        cls=f"card verdict{kind}",
    )


def render(session: Session) -> Markup:
    form, net = _form(session, keep=False), session.experiment.network
    numbers, problems = _read(form)
    verdict = _verdict(session, form, numbers)
    hidden = f"{net.activation(1).label} hidden neurons and a " if net.depth > 1 else "A "
    buttons = row(
        h("button", "Check", **wired(check, type="submit", cls="primary")),
        button("Clear", clear, disabled=not form.texts),
        h("span", f"{counted(len(form.texts), 'number')} for step {session.run.step:,}", cls="note"),
        cls="row answer-buttons",
    )
    paste = fold(
        "paste",
        "Paste numbers",
        text_area(
            "Your numbers, each after its id",
            keep_paste,
            session.state(Forms).paste,
            rows=4,
            spellcheck="false",
            placeholder="L = 0.8111\ndW1_2_1 = 0.0173",
        ),
        row(button("Check these", use_paste)),
        note(
            "Ids count from 1: delta1_2_k3 is layer 1, neuron 2, example 3. Two rows from a spreadsheet work too."
        ),
    )
    about = join(
        h("p", "Type any of your own numbers for this step, as few as you like, and press Check."),
        note(
            f"{hidden}{net.activation(net.depth).label.lower()} output, with e\u00a0=\u00a0ŷ\u00a0−\u00a0y."
        ),
    )
    # A dialog form goes nowhere when it is submitted. It is there so that Enter presses Check.
    fields = h(
        "form",
        about,
        _Fields(session, form, verdict, problems).tables(),
        buttons,
        method="dialog",
        novalidate=True,
    )
    return h(
        "div",
        fields,
        h("div", _card(session, form, verdict, problems), paste, cls="beside-form"),
        cls="checking",
    )
