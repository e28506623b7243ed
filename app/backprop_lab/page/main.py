"""Starts the page, and turns the browser's events into actions. Each kind is bound once, on the window."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zlib import crc32

import js
from pyodide.ffi import JsException, create_once_callable, create_proxy

from backprop_lab.model import limits
from backprop_lab.model.errors import Refusal
from backprop_lab.model.jobs import Job, finish
from backprop_lab.page import menu, render
from backprop_lab.page.actions import Event, name_of, perform
from backprop_lab.page.background import Running
from backprop_lab.page.browser import IS_EMBEDDED, WebStorage
from backprop_lab.page.dom import TYPED, mark_invalid, move_in_table
from backprop_lab.page.frames import Frames
from backprop_lab.page.pacing import MIDDLING, size_of
from backprop_lab.page.panels import numbers  # noqa: F401  (its actions are in the built page)
from backprop_lab.page.session import Session
from backprop_lab.page.shelf import Shelf
from backprop_lab.views.svg import point_in_scene

_MOVING_KEYS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End")
_FIELDS = "input[data-act], select[data-act], textarea[data-act]"


def _arg(element: Any) -> str:
    return element.getAttribute("data-arg") or ""


def _closest(event: Any, selector: str) -> Any:
    return event.target.closest(selector) if hasattr(event.target, "closest") else None


class Page:
    def __init__(self) -> None:
        self.session = Session()
        self.frames = Frames(self.session)
        self._dragging: tuple[str, str] | None = None  # the picture's action, and its frame

    def act(self, name: str, event: Event) -> None:
        perform(self.session, name, event)
        self.frames.respond()

    def on_click(self, event: Any) -> None:
        if element := _closest(event, "button[data-act], td[data-act]"):
            self.act(element.dataset.act, Event("click", _arg(element)))

    def on_change(self, event: Any) -> None:
        if field := _closest(event, _FIELDS):
            if field.type == "file":
                self._take_file(field, field.files.item(0))
            else:
                self._commit(field, field.value, bool(getattr(field, "checked", False)))

    def _commit(self, field: Any, value: str, checked: bool) -> None:
        screen, typed = self.frames.screen, field.matches(TYPED)
        # Assistive software can change one field without leaving another, whose text then still counts.
        if (other := screen.typing) is not None and other != field and not other.hasAttribute("aria-invalid"):
            perform(self.session, other.dataset.act, Event("change", _arg(other), other.value))
        accepted = perform(self.session, field.dataset.act, Event("change", _arg(field), value, checked))
        screen.typing = field if typed and not accepted else None
        if screen.typing is not None:
            mark_invalid(field)
        screen.forget_around(field)
        self.frames.respond()

    def _take_file(self, field: Any, file: Any) -> None:
        field.value = ""  # so that choosing the same file again counts as a change
        if hasattr(file, "size"):
            self.frames.browser.meanwhile(self._read_file(field.dataset.act, file))

    async def _read_file(self, name: str, file: Any) -> None:
        try:
            limits.check_file_size(file.size)
            if file.size > 2**20:
                self.frames.report(f"Reading {file.name[:60]}…", False)
                await asyncio.sleep(0.05)  # so that this is on screen before the work begins
            content = (await file.arrayBuffer()).to_bytes()
        except JsException:
            raise Refusal(f"The browser could not read {file.name}.") from None
        self.act(name, Event("change", value=file.name, content=content))

    def on_input(self, event: Any) -> None:
        if not (field := _closest(event, _FIELDS)):
            return
        if field.type == "range":
            perform(self.session, field.dataset.act, Event("slide", _arg(field), field.value))
            self.frames.draw_soon(render.LIVE)
        elif field.matches(TYPED):
            self.frames.screen.typing = field

    def on_focusout(self, event: Any) -> None:
        """A field that is left goes back to showing the value that is in force."""
        screen = self.frames.screen
        if screen.typing is not None and event.target == screen.typing and js.document.hasFocus():
            screen.forget_around(screen.typing)
            screen.typing = None
            self.frames.draw_soon(render.REGIONS)

    def on_keydown(self, event: Any) -> None:
        key, target, session = getattr(event, "key", ""), event.target, self.session
        if event.ctrlKey or event.metaKey or event.altKey:
            return
        if key == "Escape" and not session.dialog:
            self.act(name_of(menu.escape), Event("key"))
        elif key in _MOVING_KEYS and target.matches("td[data-act] > button"):
            event.preventDefault()
            move_in_table(target, key)
        elif key in _MOVING_KEYS and (owner := _closest(event, "[data-keys]")):
            if key not in (owner.getAttribute("data-ignored") or ""):
                event.preventDefault()
                self.act(owner.getAttribute("data-keys"), Event("key", value=key))
        elif key.lower() in menu.SHORTCUTS and session.progress.shortcuts and not session.dialog:  # noqa: SIM102
            if not target.matches("input[type=text], textarea, select"):
                action, arg, _ = menu.SHORTCUTS[key.lower()]
                event.preventDefault()
                self.act(name_of(action), Event("click", arg))

    def on_pointer(self, event: Any) -> None:
        picture, kind = _closest(event, "svg[data-pointer]"), event.type
        if not picture or (kind == "pointerdown" and event.button):
            return
        if kind == "pointerdown":
            # The axes are remembered for the whole drag, in case dragging changes them.
            self._dragging = picture.dataset.pointer, picture.dataset.frame
            with suppress(JsException):
                picture.setPointerCapture(event.pointerId)
        name, frame = self._dragging or (picture.dataset.pointer, picture.dataset.frame)
        phase = {"pointerdown": "down", "pointerup": "up", "pointercancel": "leave"}.get(kind)
        phase = phase or ("drag" if self._dragging else "hover")
        if phase in ("up", "leave"):
            self._dragging = None
        box = picture.getBoundingClientRect()
        place = point_in_scene(
            frame, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.width
        )
        if phase == "hover":
            probe = self.session.probe
            perform(self.session, name, Event(phase, place=place))
            if self.session.probe != probe:
                self.frames.draw_soon(["decision-map", "panel"])
        elif phase == "drag":
            perform(self.session, name, Event(phase, place=place))
            self.frames.draw_soon(render.LIVE)
        else:
            self.act(name, Event(phase, place=place))

    def on_close(self, event: Any) -> None:
        if self.session.dialog and not js.document.getElementById("dialog").open:
            self.act(name_of(menu.open_dialog), Event())

    def on_hashchange(self, event: Any) -> None:
        if js.location.hash.startswith("#v"):
            self.act(name_of(menu.open_link), Event(value=js.location.hash))

    def on_visible(self, entries: Any, observer: Any) -> None:
        self.session.panel_in_view = bool(entries.at(-1).isIntersecting)
        self.frames.draw_soon(render.LIVE)

    def listen(self) -> None:
        handlers: dict[str, Callable[[Any], None]] = {
            "click": self.on_click,
            "change": self.on_change,
            "input": self.on_input,
            "focusout": self.on_focusout,
            "keydown": self.on_keydown,
            "close": self.on_close,
            "hashchange": self.on_hashchange,
            **dict.fromkeys(("pointerdown", "pointermove", "pointerup", "pointercancel"), self.on_pointer),
            **dict.fromkeys(("pagehide", "visibilitychange"), self.frames.save),
        }
        for kind, handler in handlers.items():
            js.window.addEventListener(kind, create_proxy(handler), True)
        js.IntersectionObserver.new(create_proxy(self.on_visible)).observe(
            js.document.getElementById("panel")
        )
        motion = js.matchMedia("(prefers-reduced-motion: reduce)")
        self.session.reduced_motion = motion.matches
        motion.addEventListener(
            "change", create_proxy(lambda now: setattr(self.session, "reduced_motion", now.matches))
        )

    def restore(self) -> None:
        """Saved work first, so that Undo can bring it back if a link then replaces it."""
        session = self.session
        session.address = js.location.href.partition("#")[0]
        session.has_figure_server = bool(js.document.querySelector("meta[name=backprop-lab-figures]"))
        frame = str(crc32(js.location.hash.encode())) if IS_EMBEDDED else ""
        session.shelf = shelf = Shelf(WebStorage("localStorage"), WebStorage("sessionStorage"), frame)
        session.progress, work = shelf.read_progress(), None
        try:
            if work := shelf.latest():
                session.take_up(work)
        except Refusal as refusal:
            session.say(
                f"Your saved work could not be opened, and has been left as it is. {refusal}", is_problem=True
            )
        shelf.mark_as_kept(session.work)
        if js.location.hash.startswith("#v") and not (IS_EMBEDDED and shelf.was_reloaded):
            perform(session, name_of(menu.open_link), Event("key", value=js.location.hash))
            session.undos = session.undos if work else []
        shelf.keep(session)

    def warm_up(self) -> None:
        """Draw and compile now, and rehearse a small experiment, so that the first presses find the code warm."""
        self.frames.draw()
        self.frames.screen.prepare()
        session, run = self.session, self.session.run
        if size_of(run.experiment) <= MIDDLING:
            self._rehearse(render.rehearsing(session), session.presses)
        elif not session.busy and run.engine.burst > 16:
            finish(run.engine.train(run.now.state, 0))

    def _rehearse(self, job: Job[None], presses: int) -> None:
        """It stops at the next press, which it would only get in the way of."""
        if self.session.presses == presses and not self.session.busy and not Running(job).until(0):
            js.setTimeout(create_once_callable(lambda: self._rehearse(job, presses)), 10)

    def replay_early_presses(self) -> None:
        for early in js.window.earlyEvents.splice(0):
            element = early.target
            if early.type == "click":
                self.act(element.dataset.act, Event("click", _arg(element)))
            elif element.type == "file":
                self._take_file(element, early.file)
            else:
                self._commit(element, early.value, bool(early.checked))


page: Page


def start() -> None:
    global page
    page = Page()
    page.restore()
    active = js.document.activeElement
    if active.matches(TYPED) and active.value != active.defaultValue:
        page.frames.screen.typing = active
    page.session.advance(float("inf"))
    # The built page already shows step 0, so drawing that again can wait until after it is live.
    untouched = not js.document.documentElement.hasAttribute("data-veiled")
    page.frames.draw(render.CONTROLS if untouched else render.REGIONS)
    page.listen()
    page.replay_early_presses()
    js.document.documentElement.removeAttribute("data-veiled")
    js.document.documentElement.toggleAttribute("data-ready", True)
    js.setTimeout(create_once_callable(page.warm_up), 30)
