"""What to open, change, close or pay for."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from labkit.core.authored import Authored
from labkit.core.errors import InputError, quote, suggest
from labkit.core.fields import Name, Text, VersionOne
from labkit.importing.documents import read_document
from labkit.importing.files import PathLike, as_path
from labkit.town.definitions.assumptions import Money
from labkit.town.definitions.evening_services import evening_terms, is_evening_service
from labkit.town.definitions.services import Latitude, Longitude, Terms, services

MAX_OPENINGS = 30
NOTHING = "none"  # the service of an opening that is switched off


class Service(Terms):
    """A kind of outlet, and the terms in which this one differs from it."""

    service: Text = Field(description='Such as "community_kitchen".')

    @model_validator(mode="before")
    @classmethod
    def _from_the_evening(cls, fields: Any) -> Any:  # noqa: ANN401
        name = fields.get("service") if isinstance(fields, dict) else None
        if not isinstance(name, str) or name in (*services(), NOTHING):
            return fields
        if not is_evening_service(name):
            raise ValueError(f"there is no service {quote(name)}. {suggest(name, services())}")
        own = {key: each for key, each in fields.items() if key != "service" and each is not None}
        return evening_terms(name) | own


class Opening(Service):
    lat: Latitude = Field(title="Latitude")
    lon: Longitude = Field(title="Longitude")


class Change(Terms):
    """With ``lat`` and ``lon``, the outlet moves."""

    outlet: Text = Field(description="Its name or its ID.")
    lat: Latitude | None = None
    lon: Longitude | None = None

    @model_validator(mode="after")
    def _moves_whole(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("to move an outlet, give both lat and lon")
        return self


class Closure(Authored):
    outlet: Text = Field(description="Its name or its ID.")


class Voucher(Authored):
    """Food money for each household of a group. What is not spent on food costs nothing."""

    group: Text = Field(description='Such as "low_income".')
    cents_a_week: Money


class Proposal(Authored):
    """Changes to a town. The empty proposal changes nothing."""

    version: VersionOne = 1
    name: Name = "The proposal"
    open: Annotated[tuple[Opening, ...], Field(max_length=MAX_OPENINGS)] = ()
    change: tuple[Change, ...] = ()
    close: tuple[Closure, ...] = ()
    voucher: tuple[Voucher, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _allow_single_tables(cls, fields: Any) -> Any:  # noqa: ANN401
        """``[open]`` can only mean one ``[[open]]``."""
        if not isinstance(fields, dict):
            return fields
        return {key: [each] if isinstance(each, dict) else each for key, each in fields.items()}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a TOML or JSON file. A pack that it names is looked for beside it."""
        file = as_path(path)
        return cls.from_data(_with_packs_found(read_document(file), file.parent), source=str(path))


def _with_packs_found(value: object, folder: Path) -> Any:  # noqa: ANN401
    if isinstance(value, list):
        return [_with_packs_found(each, folder) for each in value]
    if not isinstance(value, dict):
        return value
    name = value.get("service")
    if isinstance(name, str) and name not in services() and (folder / name).exists():
        return value | {"service": str((folder / name).resolve())}
    return {key: _with_packs_found(each, folder) for key, each in value.items()}


def service_of(given: Service | PathLike) -> Service:
    """From a name, an evening's pack, or a TOML file with one service or one ``[[open]]``."""
    if isinstance(given, Service):
        return given
    if not (name := str(given)).lower().endswith(".toml"):
        return Service.from_data({"service": name}, source="The service")
    fields = _with_packs_found(read_document(as_path(name)), as_path(name).parent)
    if "open" in fields:
        if len(openings := Proposal.from_data(fields, source=name).open) != 1:
            raise InputError(
                name, f"opens {len(openings)} services. Keep the one to find a site for."
            )
        fields = openings[0].stated
    unplaced = {key: each for key, each in fields.items() if key not in ("version", "lat", "lon")}
    return Service.from_data(unplaced, source=name)
