"""The page's regions. Each is an element of index.html whose content is a function of the session."""

from collections.abc import Callable, Collection, Iterator

from backprop_lab.model import limits
from backprop_lab.model.jobs import Job
from backprop_lab.page import banner, controls, menu, pictures, status, trace
from backprop_lab.page.session import Session, Work
from backprop_lab.page.sheet import Drawn, markup_of

Regions = dict[str, Callable[[Session], Drawn]]
REHEARSALS = 16

# These do not need the step's record, so they answer at once however large the data is.
CONTROLS: Regions = {
    "menu": menu.menu,
    "invitation": menu.invitation,
    "buttons": controls.buttons,
    "settings": controls.settings,
    "tabs": menu.tabs,
    "footer": menu.footer,
    "warning": menu.storage_warning,
    "notice": menu.notice,
}
# These change during a run.
LIVE: Regions = {
    "panel": menu.panel,
    "banner": banner.render,
    "status": status.status,
    "decision-map": pictures.map_figure,
    "network": pictures.diagram_figure,
    "loss-curve": pictures.curve_figure,
    "description": status.description,
    "trace": trace.render,
}
PICTURES = ("status", "decision-map", "network", "loss-curve")
REGIONS: Regions = {**LIVE, "dialog": menu.dialog, **CONTROLS}


def regions(session: Session, names: Collection[str] = REGIONS) -> Iterator[tuple[str, Drawn]]:
    trainer = session.trainer
    if trainer.is_catching_up or not trainer.has_record:  # the rest is drawn when the record is ready
        names = [name for name in names if name in CONTROLS or (name == "status" and trainer.has_record)]
    else:
        if session.trainer.is_current:
            banner.check_goals(session)
        status.announce_milestone(session)
        if all(name in names for name in LIVE):
            session.background.unwant()
    return ((name, draw(session)) for name, draw in REGIONS.items() if name in names)


def rehearsing(real: Session) -> Job[None]:
    """Steps of a copy, drawn but never shown. Python and the browser both speed up code that has run a few times."""
    session = Session()
    session.take_up(Work(real.run.branch()))
    for _ in range(min(REHEARSALS, limits.STEPS - session.run.step)):
        session.trainer.head_for(session.run.step + 1)
        session.advance(float("inf"))
        yield
        list(regions(session))
        yield


def opening() -> dict[str, str]:
    """The page at step 0, for the built HTML."""
    session = Session()
    session.advance(float("inf"))
    return {name.replace("-", "_"): markup_of(drawn) for name, drawn in regions(session)}
