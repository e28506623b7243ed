"""What an earlier release saved still opens, whole. Version 1.0.0 wrote the files in released/, all of one piece of work."""

import json
from pathlib import Path

import pytest

from backprop_lab.model.formats.link import read_link
from backprop_lab.model.jobs import finish
from backprop_lab.page.shelf import Shelf
from backprop_lab.page.work_file import read_work, work_content
from tests.support.cases import assert_close, flat
from tests.support.driving import Storage


def saved(ending):
    return (Path(__file__).with_name("released") / f"format-1.{ending}").read_text(encoding="utf-8")


def shelf():
    return Shelf(Storage(json.loads(saved("storage.json"))), Storage())


OPENERS = {
    "file": lambda: read_work(json.loads(saved("json"))),
    "link": lambda: read_work(read_link(saved("link"))),
    "storage": lambda: shelf().latest(),
}


@pytest.mark.parametrize("kind", OPENERS)
def test_saved_work_opens_whole_and_replays_through_its_edits(kind):
    work, content = OPENERS[kind](), json.loads(saved("json"))
    assert json.loads(json.dumps(work_content(work))) == content
    for step in range(content["run"]["step"]):
        finish(work.run.go_to(step))
    finish(work.run.go_to(content["run"]["step"]))
    assert_close(work.run.now.state.theta, flat(content["run"]["parameters"]))


def test_won_challenges_are_remembered():
    assert shelf().read_progress().won == {"twins"}
