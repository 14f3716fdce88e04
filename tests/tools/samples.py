"""Yards to test with."""

from copy import deepcopy

import pytest

from labkit import LabError
from labkit.tools import Content, Yard
from labkit.tools.definitions.content import overlaid
from labkit.tools.rules import toolbox
from labkit.tools.rules.exchange import exchange

CONTENT = Content.shipped()


def content(**tables):
    return overlaid([("test.toml", tables)])


STEADY = content(rules={"wear_spread": 0})


def state(yard):
    return yard._present()


def rich(*, seed=0, of=STEADY, done=(), **levels):
    """With plenty of everything, these skills, these tasks behind it, and wear without luck."""
    yard = Yard.new(seed=seed, content=of)
    exchange(state(yard), "test", get={"coins": 10_000} | dict.fromkeys(of.goods, 100))
    state(yard).experience |= {skill: 20 * level**2 for skill, level in levels.items()}
    state(yard).tally |= dict.fromkeys(done, 1)
    state(yard).quests += of.quests
    return yard


def given(yard, kind, material=None):
    """A tool, whether or not it is for sale."""
    material = material or ("iron" if state(yard).content.tools[kind].stuff else None)
    tool = toolbox.make(state(yard), kind, material, 0)
    toolbox.put_in(state(yard), tool, "for a test.")
    return tool.id


def row(yard, tool):
    return yard.storage().filter(id=tool).row(0, named=True)


def finish(yard, task, tool):
    """Every use that it takes."""
    uses = [yard.use(task, tool=tool)]
    while uses[-1].progress < 1:
        uses.append(yard.use(task, tool=tool))
    return uses


def wear_out(yard, tool, task="rock"):
    uses = [yard.use(task, tool=tool)]
    while not uses[-1].broke:
        uses.append(yard.use(task, tool=tool))
    return uses


def snapshot(yard):
    return deepcopy(state(yard), {id(state(yard).content): state(yard).content})


def refused(yard, deed, message):
    before = snapshot(yard)
    with pytest.raises(LabError, match=message):
        deed()
    assert state(yard) == before
