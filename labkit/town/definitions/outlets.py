"""A place in the town that has food."""

from enum import StrEnum
from typing import Self

from pydantic import field_validator

from labkit.core.errors import suggest
from labkit.core.fields import Text
from labkit.town.definitions.services import Latitude, Longitude, Terms, services

LIMITS = ("portions_a_day", "orders_a_day", "places")


def as_typed(name: str) -> str:
    """For comparing names, whatever their capitals, spaces and apostrophes."""
    return " ".join(name.casefold().replace("’", "'").split())


class Source(StrEnum):
    GIVEN = "given"
    MAP = "map"
    PROPOSAL = "proposal"


class Outlet(Terms):
    """Its own terms are those that are known. The others are assumed from its ``kind``."""

    id: Text
    kind: Text
    lat: Latitude
    lon: Longitude
    source: Source

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in services():
            raise ValueError(f"is not a kind of outlet. {suggest(kind, services())}")
        return kind

    @property
    def filled(self) -> Self:
        """With every term. An outlet that is there already has only the limits that are given."""
        usual = services()[self.kind]
        if self.source is not Source.PROPOSAL:
            usual = usual.model_copy(update=dict.fromkeys(LIMITS))
        return self.over(usual)

    @property
    def point(self) -> tuple[float, float]:
        return self.lat, self.lon

    @property
    def title(self) -> str:
        return self.filled.name or self.id
