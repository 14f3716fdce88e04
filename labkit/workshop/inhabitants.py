"""Read-only views of the tinkerer and Pip, which always show the current state."""

from collections.abc import Callable

from labkit.workshop.definitions.familiar import PipState
from labkit.workshop.definitions.fields import Mood, Point
from labkit.workshop.rules import flight, tinkering
from labkit.workshop.rules.state import World


class TinkererNow:
    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world

    @property
    def name(self) -> str:
        return self._world().content.tinkerer.name

    @property
    def state(self) -> str:
        return self._world().tinkerer.state

    @property
    def caption(self) -> str:
        return self._world().tinkerer.stint.pastime.caption

    @property
    def mood(self) -> Mood:
        return self._world().tinkerer.mood

    @property
    def confidence(self) -> float:
        return self._world().tinkerer.confidence

    @property
    def position(self) -> Point:
        return tinkering.position(self._world())

    def __repr__(self) -> str:
        return f"{self.name} {self.caption} ({self.state}, {self.mood})."


class PipNow:
    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world

    @property
    def name(self) -> str:
        return self._world().pip.name or self._world().content.familiar.name

    @property
    def state(self) -> PipState:
        return self._world().pip.state

    @property
    def mood_mirror(self) -> Mood:
        return self._world().pip.mood_mirror

    @property
    def position(self) -> Point:
        world = self._world()
        return flight.position(world.pip.route, world.now, world.content.familiar.flight)

    def __repr__(self) -> str:
        return f"{self.name} {self._world().content.familiar.captions[self.state]} ({self.state})."
