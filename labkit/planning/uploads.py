"""Turn an uploaded map, table, town or proposal into something to work on."""

from collections.abc import Generator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from labkit.core.errors import InputError, LabError
from labkit.experiments.workers.chunks import run_once
from labkit.experiments.workers.pool import set_status
from labkit.importing.archives import is_zip
from labkit.importing.documents import MEGABYTE, parse_document
from labkit.importing.files import File
from labkit.planning.edits import renamed
from labkit.planning.saves import only_built_in_services
from labkit.planning.titles import outlet_id, titled
from labkit.planning.towns import Packed
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.settings import MAX_HOUSEHOLDS, Settings
from labkit.town.files.archive import read_zip
from labkit.town.files.assembling import (
    Assembly,
    import_place,
    mapping_notes,
    name_from,
    read_tables,
)
from labkit.town.map.geometry import Area
from labkit.town.map.osm import MAX_MAP_BYTES
from labkit.town.place import Place
from labkit.town.rules.changes import Changes
from labkit.town.town import Town

MAP = "map"


class Limits(NamedTuple):
    upload_bytes: int
    households: int

    def check(self, place: Place) -> None:
        if place.households.height > self.households:
            raise LabError(
                f"{place.settings.name} has {place.households.height:,} households, and this "
                f"shared server takes {self.households:,}. Choose part of it with --area, or "
                "fewer with --count."
            )


ALONE, SHARED = Limits(MAX_MAP_BYTES, MAX_HOUSEHOLDS), Limits(20 * MEGABYTE, 5_000)


@dataclass(frozen=True)
class Import:
    """A map or a town's zip, or else tables for the town that is open. ``files`` are by noun."""

    files: Mapping[str, File]
    area: Area | None = None
    count: int | None = None
    columns: Mapping[str, str | None] = field(default_factory=dict)
    encoding: str | None = None

    def _from_the_map(self, path: Path) -> Place:
        name = self.files[MAP].name
        try:
            return import_place(path, Settings(name=name_from(name)), {}, {}, self.area, self.count)
        except InputError as error:
            raise InputError(name, *(e.replace(str(path), name) for e in error.faults)) from None

    def _with_the_tables(self, town: Town) -> Place:
        """A list of outlets replaces the last one, and households replace all who lived there."""
        files = {n: e.with_encoding(self.encoding, "--encoding") for n, e in self.files.items()}
        notes: list[str] = []
        tables = read_tables(files, self.columns, notes)
        notes[:0] = mapping_notes(tables)
        is_listed = "outlets" in tables
        shops = [each for each in town.shops if not (is_listed and each.id.startswith("given/"))]
        assembly = Assembly(town.settings, town.map, tables, notes, self.area, self.count, shops)
        if is_listed:
            return replace(town, shops=assembly.outlets(), notices=tuple(notes))
        return assembly.place()

    def _read(self, path: Path, town: Town | None, limits: Limits) -> Packed:
        set_status("reading the file")
        if town:
            place = self._with_the_tables(town)
        elif is_zip(self.files[MAP].data):
            place = read_zip(self.files[MAP], self.encoding)
        else:
            place = self._from_the_map(path)
        if not town or place.households.height > town.households.height:
            limits.check(place)
        set_status("packing the town")
        return Packed.of(Town.of(place))

    def steps(
        self, town: Town | None, limits: Limits, executor: Executor | None
    ) -> Generator[Packed, None, None]:
        """On a worker, which can be stopped in the middle of a file."""
        if MAP not in self.files and town is None:
            raise LabError("Open a town first, or upload a map.")
        with TemporaryDirectory(prefix="labkit-") as folder:
            path = Path(folder, MAP)
            if MAP in self.files:
                path.write_bytes(self.files[MAP].data)  # osmium reads it several times over
            yield run_once(
                partial(self._read, path, None if MAP in self.files else town, limits), executor
            )


def proposal_in(file: File, town: Place) -> Proposal:
    """It names each outlet by its ID from now on, which a correction of its name leaves alone.

    A name that was only made from its parts is dropped, so that it follows them again.
    """
    try:
        fields = only_built_in_services(parse_document(file.data, file.name))
    except ValueError as error:
        raise InputError(file.name, str(error)) from None
    proposal = Proposal.from_data(fields, source=file.name)
    Changes.of(town, proposal)
    by_id = {
        kind: [
            each.replace(outlet=outlet_id(town, each.outlet)) for each in getattr(proposal, kind)
        ]
        for kind in ("change", "close")
    }
    unnamed = renamed(proposal := proposal.replace(**by_id), "")
    return unnamed if titled(town, unnamed) == proposal else proposal
