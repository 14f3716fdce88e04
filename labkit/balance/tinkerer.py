"""The model ``tinkerer``: how long a player waits, and what one who seldom looks in gets."""

from collections.abc import Iterator
from itertools import count, cycle, islice
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from labkit.balance.case import Case, Experiment, seed_of
from labkit.core.errors import LabError, require_known
from labkit.core.fields import Key, Number, Share, Whole
from labkit.core.luck import Luck
from labkit.core.units import duration
from labkit.experiments.model import Measure
from labkit.workshop.definitions.fields import milliseconds
from labkit.workshop.definitions.goods import ItemKind, Task
from labkit.workshop.rules import tooling, transfers
from labkit.workshop.rules.clock import play_tinkerer_events as his_happenings
from labkit.workshop.rules.new_game import new_world as found
from labkit.workshop.rules.state import World

ORDINARY = ItemKind(name="An ordinary item", price=0)
MAX_HAPPENINGS = 50_000
FOR_EVER_MS = 2**62


class TinkererParams(Case):
    SYSTEM = "tinkerer"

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


def _workshop(case: TinkererParams, kinds: list[ItemKind], luck: Luck) -> World:
    """A new one, in which these kinds can be had for nothing, each by its number."""
    plain: dict[str, object] = {"owned": False, "rack": "gear_rack", "secret": None}
    plain |= {"reluctance": case.reluctance} if case.reluctance else {}
    numbered = {str(n): kind.model_copy(update=plain) for n, kind in enumerate(kinds)}
    goods = case.content.items.model_copy(update={"items": numbered})
    world = found(case.content.model_copy(update={"items": goods}), seed_of(luck))
    world.queue_places = case.queue_places
    for tool in filter(None, tooling.bench_tools(world)):
        tool.durability = round(case.bench_condition * tool.maximum)
    return world


def _fill_queue(world: World, kinds: Iterator[str], task: str) -> None:
    while len(world.queue) < world.queue_places:
        transfers.drop_off(world, transfers.add_item(world, next(kinds)), Task(task))


def _waiting(case: TinkererParams, luck: Luck) -> Iterator[World]:
    """Fill the queue of a new workshop, and yield after each happening until the last is done."""
    world = _workshop(case, [case.kind], luck)
    _fill_queue(world, cycle("0"), case.task)
    yield world
    for _ in islice(his_happenings(world, FOR_EVER_MS), MAX_HAPPENINGS):
        yield world
        if not world.queue:
            return
    raise _too_long(f"{case.kind.name} is still not back after {duration(world.now / 1000)}")


def _too_long(what: str) -> LabError:
    return LabError(f"{what}. The bench follows {MAX_HAPPENINGS:,} of his doings, and no more.")


def wait_seconds(case: TinkererParams, luck: Luck) -> float:
    *_, world = _waiting(case, luck)
    return world.now / 1000


def _tell_wait(case: TinkererParams, luck: Luck) -> list[str]:
    name, lines, spell = case.content.tinkerer.name, [], 0
    for world in _waiting(case, luck):
        if world.tinkerer.spell != spell:
            spell = world.tinkerer.spell
            lines.append(f"{duration(world.now / 1000)}: {name} begins {world.tinkerer.state}.")
    return [*lines, f"{duration(world.now / 1000)}: {case.kind.name} is on the tray."]


def commissions_per_day(case: TinkererParams, luck: Luck) -> float:
    """At each visit, take home what is done and fill the queue: with every kind in turn."""
    goods, doings = case.content.items, count()
    kinds = [case.kind] if case.item or not goods.items else list(goods.items.values())
    world = _workshop(case, kinds, luck)
    first = int(luck.uniform("first item") * len(kinds))
    turns = (str(n % len(kinds)) for n in count(first))
    between = [case.waking_hours / max(1, case.visits_per_day - 1)] * (case.visits_per_day - 1)
    for hours in [*between, 24 - sum(between)] * case.days:
        _fill_queue(world, turns, case.task)
        absence = milliseconds(3600 * min(hours, goods.longest_absence_hours))
        for _ in his_happenings(world, world.now + absence):
            if next(doings) > MAX_HAPPENINGS:
                raise _too_long(f"{case.days} days are too many for spells as short as these")
        for done in list(world.tray):
            transfers.collect(world, done.item, None)
    return world.finished / case.days


def _wait(case: TinkererParams, luck: Luck) -> dict[str, float]:
    return {"wait_seconds": wait_seconds(case, luck)}


def _visits(case: TinkererParams, luck: Luck) -> dict[str, float]:
    return {"commissions_per_day": commissions_per_day(case, luck)}


WAIT = Measure(unit="seconds", margin=1, better="lower")
COMMISSIONS = Measure(unit="a day", margin=0.05, better="higher")
CASE = TinkererParams
EXPERIMENTS = (
    Experiment(_wait, {"wait_seconds": WAIT}, _tell_wait),
    Experiment(_visits, {"commissions_per_day": COMMISSIONS}),
)
