"""The frame loop: it shares each frame between training and drawing, and saves when things are still."""

from collections.abc import Collection
from time import perf_counter

import js
from pyodide.ffi import create_proxy

from backprop_lab.page import render
from backprop_lab.page.browser import IS_EMBEDDED, Browser
from backprop_lab.page.dom import Screen
from backprop_lab.page.pacing import LARGE, MIDDLING, SMALL, Pacing, haste, size_of
from backprop_lab.page.session import Session
from backprop_lab.page.trainer import Trainer

RESPONSE_SECONDS = 0.007  # of work before an action is answered
UNSEEN_SECONDS = 0.014  # of work in a frame that draws nothing
SAVE_MILLISECONDS = 250


class Frames:
    def __init__(self, session: Session) -> None:
        self.session, self.screen, self.browser = session, Screen(), Browser(self.report)
        self._on_frame, self._on_quiet = create_proxy(self._frame), create_proxy(self.save)
        self._requested = False
        self._running: Trainer | None = None  # whose run the screen shows as under way
        self._pausing = 0  # frames until the numbers follow an answered Pause
        self._soon: set[str] = set()  # regions to draw in the next frame
        self._pacing = Pacing()
        self._timer = 0
        self._outer: tuple[object, ...] = ()

    def _runs_past(self, size: int) -> bool:
        return self.session.trainer.animated and size_of(self.session.experiment) > size

    @property
    def _tables_wait(self) -> bool:
        view = self.session.view
        return self._runs_past(LARGE) and view.open_panel == "numbers" and view.speed not in ("1", "10")

    def report(self, text: str, is_problem: bool) -> None:
        self.session.say(text, is_problem)
        self.draw()

    def respond(self) -> None:
        """After an action: a short piece of work, and the result on screen at once."""
        session = self.session
        paused = self._running is session.trainer and session.trainer.target is None
        if paused and size_of(session.experiment) > SMALL:
            self._pausing = 2  # the first of them puts this on screen
            self.draw([*render.CONTROLS, "status"])
            self.draw_soon(render.REGIONS)
        else:
            session.advance(RESPONSE_SECONDS)
            self.draw()

    def draw_soon(self, names: Collection[str]) -> None:
        self._soon.update(names)
        self._request()

    def _request(self) -> None:
        if not self._requested:
            self._requested = True
            js.requestAnimationFrame(self._on_frame)

    def _frame(self, _: float) -> None:
        session, pacing, began = self.session, self._pacing, perf_counter()
        self._requested = False
        self._pausing = max(0, self._pausing - 1)
        if self._pausing:
            self._request()
            return
        pacing.frame(began)
        show = pacing.may_draw(began)
        watched = show and session.trainer.animated and not session.reduced_motion
        changed, trainer = (
            session.advance(pacing.seconds if watched else UNSEEN_SECONDS, show),
            session.trainer,
        )
        if changed or trainer.is_recording:
            pacing.showing(perf_counter())
        if changed:
            self._soon.update(render.REGIONS if trainer.target is None else render.PICTURES)
        if trainer.is_slow and not trainer.animated:
            self._soon.add("buttons")  # Run becomes Pause
        if (changed or session.background.pending) and pacing.tables_due(began):
            self._soon.update(render.LIVE if changed else ["panel"])
        if changed and session.view.speed in ("1", "10"):
            self._soon.update(render.LIVE)
        if self._tables_wait:
            self._soon.discard("panel")
        if self._soon:
            self.draw(self._soon)
        if changed:
            hurried = trainer.animated and session.view.speed == "fastest"
            pacing.shown(perf_counter(), haste(session.experiment) if hurried else 0)
        if session.busy:
            self._request()

    def draw(self, names: Collection[str] = render.REGIONS) -> None:
        session, screen = self.session, self.screen
        whole = len(names) == len(render.REGIONS)
        self._running = session.trainer if session.trainer.animated else None
        self._pausing = 0 if whole else self._pausing
        screen.hold_still(session.trainer.animated)
        for name, drawn in render.regions(session, names):
            screen.put(name, drawn)
        self._soon = self._soon - set(names)
        self._draw_outer()
        if session.announcement:
            js.document.getElementById("announcer").textContent = session.announcement.strip()
            session.announcement = ""
        while session.effects:
            session.effects.pop(0)(self.browser)
        if session.busy:
            self._request()
        if whole:
            js.clearTimeout(self._timer)
            if not self._runs_past(MIDDLING):
                self._timer = js.setTimeout(self._on_quiet, SAVE_MILLISECONDS)

    def _draw_outer(self) -> None:
        """The few attributes that lie outside every region."""
        session, view = self.session, self.session.view
        waiting = session.waiting or self._pausing > 0
        outer = view.hidden, view.presenting, view.open_panel, session.dialog, waiting, self._tables_wait
        if outer == self._outer:
            return
        self._outer, root, find = outer, js.document.documentElement, js.document.getElementById
        root.dataset.hidden = " ".join(sorted(view.hidden))
        root.toggleAttribute("data-presenting", view.presenting)
        root.toggleAttribute("data-waiting", waiting)
        root.toggleAttribute("data-tables-wait", self._tables_wait)
        find("panel").hidden = not view.open_panel
        find("panel").setAttribute("aria-labelledby", f"tab-{view.open_panel}")
        if bool(session.dialog) != find("dialog").open:
            find("dialog").showModal() if session.dialog else find("dialog").close()

    def save(self, *_: object) -> None:
        session, before = self.session, self.session.not_saving
        if (
            session.shelf
            and session.shelf.keep(session)
            and not IS_EMBEDDED
            and js.location.hash.startswith("#v")
        ):
            js.history.replaceState(None, "", session.address)  # a reload should find the work, not the link
        if session.not_saving != before:
            self.draw(["warning"])
