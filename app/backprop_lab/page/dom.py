"""Puts regions into the document, changing as little as it can so that focus and typing survive."""

from dataclasses import dataclass
from typing import Any

from js import JSON, document, morphdom

from backprop_lab.page.sheet import Drawn, Filled, markup_of

_CHILDREN_ONLY = JSON.parse('{"childrenOnly": true}')
TYPED = "input[type=text]:not([readonly]), textarea:not([readonly])"
_SHAPES = ("path ", "text ")


@dataclass
class _Region:
    element: Any
    drawn: Drawn | None = None
    slots: list[tuple[Any, str]] | None = None  # for a sheet: each text's node, and the property to set
    shapes: dict[int, Any] | None = None  # for markup: its paths and labels, by their tag's place in it

    def find_slots(self) -> list[tuple[Any, str]]:
        if self.slots is None:
            self.slots = [_slot(element) for element in self.element.querySelectorAll("[data-live]")]
        return self.slots

    def find_shapes(self, tags: list[str]) -> dict[int, Any]:
        if self.shapes is None:
            places = (at for at, tag in enumerate(tags) if tag.startswith(_SHAPES))
            self.shapes = dict(zip(places, self.element.querySelectorAll("path, text"), strict=True))
        return self.shapes


class Screen:
    def __init__(self) -> None:
        self._regions: dict[str, _Region] = {}
        self.typing: Any = None  # the field that holds text which has not been accepted
        self._held: Any = None

    def hold_still(self, running: bool) -> None:
        """Leave alone the field that is being typed in or, during a run, is about to be."""
        held = self.typing
        if held is None and running and document.activeElement.matches(TYPED):
            held = document.activeElement
        if self._held is not None and held != self._held:
            self.forget_around(self._held)
        self._held = held

    def forget_around(self, element: Any) -> None:
        """The user has changed this field, so its region is no longer known to match what was drawn."""
        for region in self._regions.values():
            if region.element.contains(element):
                region.drawn = None

    def put(self, name: str, drawn: Drawn) -> None:
        if name not in self._regions:
            self._regions[name] = _Region(document.getElementById(name))
        region = self._regions[name]
        before, region.drawn = region.drawn, drawn
        if isinstance(drawn, Filled) and isinstance(before, Filled) and before.sheet is drawn.sheet:
            self._refill(region, before.texts, drawn.texts)
        elif drawn != before and not (
            isinstance(drawn, str) and isinstance(before, str) and _retouch(region, before, drawn)
        ):
            self._morph(region.element, markup_of(drawn))
            region.slots = region.shapes = None

    def prepare(self) -> None:
        """Find the nodes that a step changes now, rather than when it is taken."""
        for region in self._regions.values():
            if isinstance(region.drawn, Filled):
                region.find_slots()
            elif region.drawn:
                region.find_shapes(region.drawn.split("<"))

    def _refill(self, region: _Region, before: list[str], texts: list[str]) -> None:
        if texts == before:
            return
        for (node, key), old, new in zip(region.find_slots(), before, texts, strict=True):
            if old != new and not (key == "value" and self._held is not None and node == self._held):
                setattr(node, key, new)

    def _morph(self, element: Any, markup: str) -> None:
        fresh = element.cloneNode(False)
        fresh.innerHTML = str(markup)
        if "<details" in markup:
            for opened in element.querySelectorAll("details[open]"):
                if twin := fresh.querySelector(f'[id="{opened.id}"]'):
                    twin.open = True
        if self._held is not None and element.contains(self._held):  # noqa: SIM102
            if twin := fresh.querySelector(f'[id="{self._held.id}"]'):
                twin.defaultValue = twin.value = self._held.value
                if self._held.hasAttribute("aria-invalid"):
                    mark_invalid(twin)
        morphdom(element, fresh, _CHILDREN_ONLY)


def _retouch(region: _Region, before: str, after: str) -> bool:
    """If only a picture's paths and labels differ, set just those, which is far quicker than parsing it again."""
    old, new = before.split("<"), after.split("<")
    if "<svg" not in after or len(old) != len(new):
        return False
    changed = [at for at, (was, now) in enumerate(zip(old, new, strict=True)) if was != now]
    if not all(
        new[at].startswith(_SHAPES) and old[at][:5] == new[at][:5] and "&" not in new[at] for at in changed
    ):
        return False
    shapes = region.find_shapes(new)
    for at in changed:
        was, now = _parts(old[at]), _parts(new[at])
        for name in was.keys() - now.keys():
            shapes[at].removeAttribute(name[1:-1])
        for name, value in now.items() - was.items():
            if name:
                shapes[at].setAttribute(name[1:-1], value)
            else:
                shapes[at].textContent = value
    return True


def _parts(tag: str) -> dict[str, str]:
    """`text x="1" y="2">ŷ` gives {" x=": "1", " y=": "2", "": "ŷ"}."""
    opening, _, text = tag[4:].partition(">")
    pieces = opening.split('"')
    return {**dict(zip(pieces[:-1:2], pieces[1::2], strict=True)), "": text}


def _slot(element: Any) -> tuple[Any, str]:
    if element.tagName == "INPUT":
        return element, "value"
    return element.firstChild or element.appendChild(document.createTextNode("")), "data"


def mark_invalid(field: Any) -> None:
    field.setAttribute("aria-invalid", "true")
    field.setAttribute("aria-describedby", "notice")


def move_in_table(button: Any, key: str) -> None:
    """Arrow keys move among a table's numbers, so that the whole table is one stop for Tab."""
    cell, table = button.closest("td"), button.closest("table")
    if key in ("ArrowUp", "ArrowDown"):
        others = list(table.querySelectorAll(f"td:nth-child({cell.cellIndex + 1}) > button"))
    else:
        others = list(
            (cell.parentElement if key in ("Home", "End") else table).querySelectorAll("td > button")
        )
    at = others.index(button)
    to = {"Home": 0, "End": len(others) - 1, "ArrowUp": at - 1, "ArrowLeft": at - 1}.get(key, at + 1)
    if 0 <= to < len(others):
        button.tabIndex, others[to].tabIndex = -1, 0
        others[to].focus()
