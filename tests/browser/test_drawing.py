"""The shortcuts that make drawing quick leave the same page as drawing it afresh would."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import in_page_python
from tests.browser.using import choose, enter, expect_step, press

STALE = """
import js
from backprop_lab.page import main, render
from backprop_lab.page.sheet import Filled, markup_of

def is_stale(name, drawn):
    shown = js.document.getElementById(name)
    fresh = shown.cloneNode(False)
    fresh.innerHTML = str(markup_of(drawn))
    return fresh.textContent != shown.textContent if isinstance(drawn, Filled) else not fresh.isEqualNode(shown)

[name for name, drawn in render.regions(main.page.session, render.LIVE) if is_stale(name, drawn)]
"""


def test_pictures_that_are_only_retouched_match_a_fresh_drawing(open_page):
    page, step = open_page(), 0
    for name, count in [("Step", 1), ("Back", -1), *[("+1000", 1000)] * 3, ("Reset", -3000)]:
        press(page, name)
        expect_step(page, step := step + count)
        assert in_page_python(page, STALE) == []


@pytest.mark.parametrize("then", [[], ["controls-step-1"]])
def test_a_larger_network_answers_pause_at_once_and_its_numbers_follow(open_page, then):
    page = open_page()
    page.get_by_label("Open experiment").set_input_files(
        {"name": "net.json", "mimeType": "application/json", "buffer": b'{"sizes": [2, 16, 16, 1]}'}
    )
    choose(page, "Speed", "Fastest")
    enter(page, "Steps to run", "1,000,000,000")
    press(page, "Run")
    expect(page.locator("[data-q=step]")).not_to_have_text("0")
    label = page.evaluate(
        """(then) => {
            const button = document.getElementById("controls-run_or_pause");
            button.click();
            const label = button.textContent;
            for (const id of then) document.getElementById(id).click();
            return label;
        }""",
        then,
    )
    assert label == "Run"
    expect(page.locator("html[data-waiting]")).to_have_count(0)
    assert in_page_python(page, STALE) == []
