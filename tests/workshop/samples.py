"""Workshops to test with."""

from itertools import groupby
from pathlib import Path

from labkit.workshop import Workshop
from labkit.workshop.definitions.content import overlaid

BAKER = """
name = "Bea"
start = "yawning"
[states.yawning]
seconds = [10, 30]
next = { kneading = 3, gossiping = 1 }
pastimes = [{ pose = "doze", spot = "fireplace", caption = "yawns" }]
[states.kneading]
works = true
seconds = [100, 200]
next = { baking = 1 }
pastimes = [{ pose = "knead", spot = "bench", caption = "kneads" }]
[states.baking]
works = true
seconds = 50
next = { tasting = 1 }
pastimes = [{ pose = "stare", spot = "fireplace", caption = "watches the oven" }]
[states.tasting]
seconds = [20, 40]
next = { yawning = 1 }
pastimes = [{ pose = "tea", spot = "desk", caption = "tastes" }]
[states.gossiping]
procrastinates = true
seconds = [60, 100]
next = { kneading = 1 }
pastimes = [{ pose = "chat", spot = "door", caption = "gossips" }]
"""
NO_FEELINGS = {
    "feelings": {
        name: {"mood": "calm", "confidence": 0.7}
        for name in ("level_up", "destroy", "dread", "joke")
    }
}
TIRELESS = {"start": "working", "states": {"working": {"next": {"working": 1}}}} | NO_FEELINGS


def content(**documents):
    return overlaid(Path("test"), documents)


def opened(seed=1, **documents):
    shop = Workshop.new(seed=seed, content=content(**documents))
    shop.unlock()
    return shop


def write(folder, part, text):
    (folder / "workshop").mkdir(parents=True, exist_ok=True)
    (folder / "workshop" / f"{part}.toml").write_text(text)
    return folder


def wait(shop, condition, step=1):
    """Advance until it holds, and return how many seconds that took."""
    start = shop.elapsed_seconds
    while not condition():
        assert shop.elapsed_seconds - start < 100_000
        shop.advance(step)
    return shop.elapsed_seconds - start


def spans(shop, who):
    """Finished ones only, as (state, seconds)."""
    rows = shop.timeline.filter(who=who).select("state", "start", "end").rows()[:-1]
    return [(state, round(end - start, 3)) for state, start, end in rows]


def watch(shop, seconds, step=0.1):
    """Pip's state and position at each step."""
    seen = []
    for _ in range(round(seconds / step)):
        seen.append((shop.pip.state, shop.pip.position))
        shop.advance(step)
    return seen


def states_in(seen):
    return [state for state, _ in groupby(state for state, _ in seen)]
