"""The ``tinkerer`` model: how long a commission takes, and how many are finished in a day."""

from collections.abc import Iterator
from itertools import count, cycle, islice
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from labkit.core.errors import LabError, require_known
from labkit.core.fields import Key, Number, Share, Whole
from labkit.core.luck import Luck
from labkit.core.units import duration
from labkit.experiments.content_params import ContentParams, seed_of
from labkit.experiments.model import Measure, Model
from labkit.workshop.definitions.content import Content
from labkit.workshop.definitions.fields import milliseconds
from labkit.workshop.definitions.goods import ItemKind, Task
from labkit.workshop.rules import tooling, transfers
from labkit.workshop.rules.clock import play_tinkerer_events
from labkit.workshop.rules.new_game import new_world
from labkit.workshop.rules.state import World

ORDINARY = ItemKind(name="An ordinary item", price=0)
MAX_HAPPENINGS = 50_000
FOR_EVER_MS = 2**62


class TinkererParams(ContentParams):
    SYSTEM = "tinkerer"

    content: Content
    item: Key | None = Field(default=None, title="Item", description="Default: an ordinary one.")
    task: Literal["level_up", "destroy"] = Field(default="level_up", title="Commission")
    reluctance: Annotated[Number, Field(ge=0.1, le=100)] | None = Field(
        default=None, title="Reluctance", description="In place of each item's own."
    )
    queue_places: Whole = Field(
        default=1, ge=1, le=21, title="Places in the queue", description="The player fills all."
    )
    bench_condition: Share = Field(
        default=1.0, title="Bench tools, 0 to 1", description="0 is broken, and 1 is new."
    )
    visits_per_day: Whole = Field(default=3, ge=1, le=96, title="Visits a day")
    waking_hours: Number = Field(
        default=12.0, gt=0, lt=24, description="From a day's first visit to its last."
    )
    days: Whole = Field(default=2, ge=1, le=60)

    @model_validator(mode="after")
    def _names_an_item(self) -> Self:
        if self.item is not None:
            require_known("item", self.item, self.content.items.items)
        return self

    @property
    def kind(self) -> ItemKind:
        return ORDINARY if self.item is None else self.content.items.items[self.item]

    def read(self, name: str) -> object:
        if name == "reluctance":
            return float(self.reluctance or self.kind.reluctance)
        return super().read(name)


def _workshop(params: TinkererParams, kinds: list[ItemKind], luck: Luck) -> World:
    """Make a new workshop whose item kinds are ``kinds``, keyed by their position in the list."""
    plain: dict[str, object] = {"owned": False, "rack": "gear_rack", "secret": None}
    plain |= {"reluctance": params.reluctance} if params.reluctance else {}
    numbered = {str(n): kind.model_copy(update=plain) for n, kind in enumerate(kinds)}
    goods = params.content.items.model_copy(update={"items": numbered})
    world = new_world(params.content.model_copy(update={"items": goods}), seed_of(luck))
    world.queue_places = params.queue_places
    for tool in filter(None, tooling.bench_tools(world)):
        tool.durability = round(params.bench_condition * tool.maximum)
    return world


def _fill_queue(world: World, kinds: Iterator[str], task: str) -> None:
    while len(world.queue) < world.queue_places:
        transfers.drop_off(world, transfers.add_item(world, next(kinds)), Task(task))


def _waiting(params: TinkererParams, luck: Luck) -> Iterator[World]:
    """Fill a new workshop's queue, and yield after each event until the queue is empty."""
    world = _workshop(params, [params.kind], luck)
    _fill_queue(world, cycle("0"), params.task)
    yield world
    for _ in islice(play_tinkerer_events(world, FOR_EVER_MS), MAX_HAPPENINGS):
        yield world
        if not world.queue:
            return
    raise _too_long(f"{params.kind.name} is still not back after {duration(world.now / 1000)}")


def _too_long(what: str) -> LabError:
    return LabError(f"{what}. A run on the bench stops after {MAX_HAPPENINGS:,} events.")


def wait_seconds(params: TinkererParams, luck: Luck) -> float:
    *_, world = _waiting(params, luck)
    return world.now / 1000


def _tell_wait(params: TinkererParams, luck: Luck) -> list[str]:
    name, lines, spell = params.content.tinkerer.name, [], 0
    for world in _waiting(params, luck):
        if world.tinkerer.spell != spell:
            spell = world.tinkerer.spell
            lines.append(f"{duration(world.now / 1000)}: {name} begins {world.tinkerer.state}.")
    return [*lines, f"{duration(world.now / 1000)}: {params.kind.name} is on the tray."]


def commissions_per_day(params: TinkererParams, luck: Luck) -> float:
    """Simulate a player who, at each visit, collects finished items and refills the queue."""
    goods, doings = params.content.items, count()
    kinds = [params.kind] if params.item or not goods.items else list(goods.items.values())
    world = _workshop(params, kinds, luck)
    first = int(luck.uniform("first item") * len(kinds))
    turns = (str(n % len(kinds)) for n in count(first))
    between = [params.waking_hours / max(1, params.visits_per_day - 1)] * (
        params.visits_per_day - 1
    )
    for hours in [*between, 24 - sum(between)] * params.days:
        _fill_queue(world, turns, params.task)
        absence = milliseconds(3600 * min(hours, goods.longest_absence_hours))
        for _ in play_tinkerer_events(world, world.now + absence):
            if next(doings) > MAX_HAPPENINGS:
                raise _too_long(f"{params.days} days are too many for spells as short as these")
        for done in list(world.tray):
            transfers.collect(world, done.item, None)
    return world.finished / params.days


def _wait(params: TinkererParams, luck: Luck) -> dict[str, float]:
    return {"wait_seconds": wait_seconds(params, luck)}


def _visits(params: TinkererParams, luck: Luck) -> dict[str, float]:
    return {"commissions_per_day": commissions_per_day(params, luck)}


WAIT = Measure(unit="seconds", margin=1, better="lower")
COMMISSIONS = Measure(unit="a day", margin=0.05, better="higher")
PARTS = (
    Model(_wait, measures={"wait_seconds": WAIT}, story=_tell_wait),
    Model(_visits, measures={"commissions_per_day": COMMISSIONS}),
)
