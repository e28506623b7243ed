"""Trace any number: its formula with the numbers put in, and its sources, which can be followed in turn."""

from math import prod

from backprop_lab.model import quantities
from backprop_lab.model.quantities import Quantity
from backprop_lab.model.record import handy_engine
from backprop_lab.page.actions import Event, action
from backprop_lab.page.session import Session
from backprop_lab.page.widgets import button, note, row
from backprop_lab.views.formulas import Formula, formula, sources
from backprop_lab.views.lines import Remark, Value, as_markup, in_symbols, plain_markup, with_numbers
from backprop_lab.views.markup import Markup, h, join
from backprop_lab.views.notation import mathml
from backprop_lab.views.numbers import OVERFLOW, brief, counted, scientific, show
from backprop_lab.views.trace import nudging, paths

MOST_TERMS = 64  # every input of the widest layer


@action
def choose(session: Session, event: Event) -> None:
    session.trail = []
    follow(session, event)


@action
def follow(session: Session, event: Event) -> None:
    q = quantities.parse(event.arg, session.experiment)
    session.trail = [*session.trail[-50:], q]
    if q.k:
        session.show(example=q.k)
    session.focus("#trace-title")


@action
def retrace(session: Session, event: Event) -> None:
    session.trail = session.trail[:-1] or session.trail
    session.focus("#trace-title")


@action
def close(session: Session, event: Event) -> None:
    if session.trail:
        session.focus(f'#panel [data-q="{session.trail[0].id}"] button, #tab-{session.view.open_panel}')
    session.trail = []


def highlighted(session: Session) -> tuple[Quantity, ...]:
    """The traced number, and then its sources."""
    if not session.trail:
        return ()
    return session.trail[-1], *sources(formula(session.record, session.trail[-1], MOST_TERMS))


def _lines(session: Session, right: Formula, result: str) -> Markup:
    record, display = session.record, session.display
    notation = display.notation(record)

    def source(part: Value | Remark) -> Markup:
        text, words = part.text(record, display), notation.words(part.q)
        return button(
            text,
            follow,
            part.q.id,
            id=None,
            cls="source",
            data_ref=part.q.id,
            aria_label=f"{text}, {words}",
            title=words,
        )

    return join(
        h("p", "= ", plain_markup(in_symbols(right, notation), record, display), cls="formula"),
        h("p", "= ", as_markup(with_numbers(right), source), " = ", h("b", result), cls="worked"),
    )


def _chain_rule(session: Session, q: Quantity) -> Markup:
    record, display = session.record, session.display
    in_batch = q.k or (session.example if session.example - 1 in record.batch else int(record.batch[0]) + 1)
    term = q.as_kind("term", in_batch)
    routes, count = paths(record, term)
    values = [prod(record[factor] for factor in route) for route in routes]
    items = [
        h(
            "li",
            _lines(
                session,
                tuple(part for factor in route for part in (" · ", factor))[1:],
                show(value, display.decimals),
            ),
        )
        for route, value in zip(routes, values, strict=True)
    ]
    rest = f"The other {count - len(routes):,} add {show(record[term] - sum(values), display.decimals)}. " * (
        count > len(routes)
    )
    return h(
        "div",
        h("h3", f"The chain rule for example {in_batch}: {counted(count, 'path')} to the output"),
        h("ol", items, cls="paths"),
        note(
            f"{rest}{'Together that is' if count > 1 else 'That is'} this example's term, {display.number(record, term)}."
        ),
    )


def _nudge(session: Session, q: Quantity) -> Markup:
    record, display = session.record, session.display
    engine = handy_engine(record.experiment, session.run.engine)
    found = session.background.result("nudge", (record, q), lambda: nudging(record, q, engine))
    name = "L" if session.experiment.steps_per_epoch == 1 else "the batch's loss"
    if not found:
        return h("div", h("h3", "Checked by nudging"), note("Measuring…"))
    up, down = (
        scientific(change, 4) if abs(change) < float("inf") else OVERFLOW for change in (found.up, found.down)
    )
    gradient = record[q.as_kind("gradient")]
    close_enough = abs(found.slope - gradient) <= 1e-4 * abs(gradient) + 1e-7
    return h(
        "div",
        h("h3", "Checked by nudging"),
        h(
            "p",
            "Raise ",
            mathml(display.notation(record).symbol(q.as_kind("value"))),
            f" by {brief(found.size)}, and {name} moves by {up}. Lower it, and {name} moves by {down}. ",
            f"The slope between the two is {show(found.slope, display.decimals)}",
            ", which agrees with the gradient."
            if close_enough
            else ". It differs from the gradient because the loss has "
            "a corner or a sharp bend within the nudge, or is too large to measure this finely.",
        ),
    )


def render(session: Session) -> Markup:
    if not session.trail:
        return join()
    record, display, q = session.record, session.display, session.trail[-1]
    notation, right, value = (
        display.notation(record),
        formula(record, q, MOST_TERMS),
        display.number(record, q),
    )
    derivative = q.kind in ("gradient", "term") and not display.covered(q)
    title = h(
        "h2",
        mathml(notation.symbol(q)),
        h("span", f" {notation.words(q)} "),
        h("code", q.id),
        id="trace-title",
        tabindex=-1,
    )
    return join(
        row(
            title,
            button("Previous number", retrace) if len(session.trail) > 1 else None,
            button("Close", close),
            cls="row heading",
        ),
        h(
            "div",
            h(
                "div",
                _lines(session, right, value) if right else h("p", "= ", h("b", value), cls="worked"),
                note(
                    "Choose a number to follow it."
                    if sources(right)
                    else "The trail ends here: this number is given."
                ),
            ),
            _chain_rule(session, q) if derivative else None,
            _nudge(session, q.as_kind("value")) if derivative and q.kind == "gradient" else None,
            cls="columns",
        ),
    )
