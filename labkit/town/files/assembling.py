"""Put a town together from a map and whatever tables there are."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from labkit.core.errors import InputError, LabError, quote, suggest
from labkit.core.luck import Luck
from labkit.core.units import counted, listed
from labkit.importing.columns import HEADER_WITHIN, plain
from labkit.importing.files import File
from labkit.town.definitions.outlets import Outlet
from labkit.town.definitions.settings import MAX_HOUSEHOLDS, MAX_OUTLETS, Settings
from labkit.town.files.outlets import OUTLET_TABLE, outlets_in, sheets_in
from labkit.town.files.population import HOUSEHOLD_TABLE, PEOPLE_TABLE, households_in, people_in
from labkit.town.files.tables import Table
from labkit.town.map.extract import Map, read_map, same_outlet
from labkit.town.map.geometry import Area
from labkit.town.map.networks import Mode, Network
from labkit.town.map.routes import FURTHEST_OUTLET_METRES, swap_hint
from labkit.town.place import Place
from labkit.town.population.drawing import completed
from labkit.town.population.placing import placed, sampled
from labkit.town.population.schema import HOUSEHOLDS, MAX_PEOPLE, with_all_columns

FORMATS = {"outlets": OUTLET_TABLE, "households": HOUSEHOLD_TABLE, "people": PEOPLE_TABLE}
FURTHEST_HOME_METRES = 2_000


def read_tables(
    files: Mapping[str, File],
    columns: Mapping[str, str | None],
    notes: list[str],
    *,
    are_ours: bool = False,
) -> dict[str, Table]:
    """A field in ``columns`` applies to each table that has the header, or is ``people.age``."""
    tables, unused = {}, dict(columns)
    for noun, file in files.items():
        table, chosen = FORMATS[noun], {}
        sheets = sheets_in(file, table, notes)
        cells = {
            plain(c) for each in sheets for row in each.rows[:HEADER_WITHIN] for c in row.cells
        }
        for name, header in columns.items():
            is_there = name in table.fields and (header is None or plain(header) in cells)
            if is_there or name.startswith(f"{noun}."):
                chosen[name.removeprefix(f"{noun}.")] = header
                unused.pop(name, None)
        tables[noun] = table.read(sheets, file.name, chosen, may_be_empty=are_ours)
    fields = [name for noun in files for name in FORMATS[noun].fields]
    for name, header in unused.items():
        if name not in fields:
            raise LabError(f"The tables have no field {quote(name)}. {suggest(name, fields)}")
        raise LabError(f"No table has a column {quote(header)} for {name}. Check how it is spelt.")
    return tables


@dataclass
class Assembly:
    settings: Settings
    map: Map
    tables: dict[str, Table]
    notes: list[str]
    area: Area | None = None
    count: int | None = None
    mapped_outlets: list[Outlet] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._streets = Network(self.map.streets, Mode.WALK, self.settings.detour_factor)

    def _far_rows(self, table: Table, metres: float) -> list[int]:
        """The rows over ``metres`` from a street. Refuses any that seem to swap lat and lon."""
        if "lat" not in table.frame or "lon" not in table.frame:
            return []
        points = table.frame.select("lat", "lon").to_numpy()
        known = np.flatnonzero(~np.isnan(points).any(axis=1))
        far = known[self._streets.straight_metres(points[known]) > metres]
        swapped = far[self._streets.straight_metres(points[far, ::-1]) <= metres]
        if len(swapped):
            hint = swap_hint(self._streets, points[swapped], metres)
            where = f"row {table.rows[swapped[0]]}" + f" and {len(swapped) - 1:,} more" * (
                len(swapped) > 1
            )
            raise InputError(table.source, f"{where}: the position is far from the map. {hint}")
        return far.tolist()  # type: ignore[no-any-return]

    def outlets(self) -> tuple[Outlet, ...]:
        """One that is both listed and on the map is one outlet, and the list has the last word."""
        outlets, merged = list(self.mapped_outlets), set()
        if table := self.tables.get("outlets"):
            self._far_rows(table, FURTHEST_OUTLET_METRES)  # which refuses swapped positions
            given = outlets_in(table)
            for outlet in given:
                at = same_outlet(outlet, outlets[: len(self.mapped_outlets)])
                if at is None or at in merged:
                    outlets.append(outlet)
                else:
                    self.notes.append(f"{quote(outlet.title)} is on the map too, and counts once.")
                    outlets[at] = outlet.over(outlets[at])
                    merged.add(at)
            self.notes += table.doubts
        if len(outlets) > MAX_OUTLETS:
            raise LabError(f"The town has more outlets than the limit of {MAX_OUTLETS:,}.")
        return tuple(outlets)

    def _given_households(self, table: Table) -> pl.DataFrame:
        households, notes = households_in(table)
        self.notes += notes
        if self.area:
            is_inside = self.area.holds(households.select("lat", "lon").to_numpy())
            is_kept = is_inside | households["lat"].is_null().to_numpy()
        else:
            is_kept = np.ones(households.height, dtype=bool)
        far = [at for at in self._far_rows(table, FURTHEST_HOME_METRES) if is_kept[at]]
        how = f"To leave out such homes, add --area {Area.around(self._streets.points)}."
        table.refuse((at, f"the home is over 2 km from any street. {how}") for at in far[:3])
        if outside := int((~is_kept).sum()):
            self.notes.append(
                f"Left out, since they are outside the area: {counted(outside, 'household')}."
            )
        if "weight" in households and self.count is None:
            self.notes.append("Each row is one household. The weights are used only with --count.")
        return households.filter(is_kept)

    def _require_homes(self) -> int:
        if homes := int(self.map.buildings["homes"].sum()):
            return homes
        whole = Area.around(self._streets.points)
        if self.area is None:
            raise LabError(
                "The map has no homes. Give households with lat and lon, with --households."
            )
        is_swapped = self.area.holds(self._streets.points[:, ::-1]).any()
        hint = "Latitude and longitude seem to be swapped. " * bool(is_swapped)
        raise LabError(
            f"The area {self.area} has no homes. {hint}"
            f"As west,south,east,north, the map covers {whole}."
        )

    def _population(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        luck, people = Luck(self.settings.seed), people_in(self.tables.get("people"))
        self.notes += self.tables["people"].doubts if "people" in self.tables else []
        if table := self.tables.get("households"):
            households = self._given_households(table)
            if (
                people.height
                and table.rows
                and not people["household"].is_in(table.frame["id"].implode()).any()
            ):
                raise InputError(
                    self.tables["people"].source,
                    f"no household here, such as {quote(people['household'][0])}, is an ID in "
                    f"{table.source}, such as {quote(table.frame['id'][0])}. Write them alike.",
                )
        else:
            size = self.count or self._require_homes()
            ids = (
                people["household"].unique(maintain_order=True)
                if people.height
                else map(str, range(1, size + 1))
            )
            households = with_all_columns(pl.DataFrame({"id": list(ids)}), HOUSEHOLDS)
        if self.count and households.height and (table or people.height):
            is_occupied = pl.col("size").fill_null(1) > 0
            households, people = sampled(households.filter(is_occupied), people, self.count, luck)
        if households["lat"].has_nulls():
            self._require_homes()
        households = placed(households.drop("weight", strict=False), self.map.buildings, luck)
        households, people, notes = completed(households, people, self.settings.shares, luck)
        self.notes += notes
        if not households.height:
            raise LabError(" ".join(["The town has no households.", *self.notes[-2:]]))
        if households.height > MAX_HOUSEHOLDS or people.height > MAX_PEOPLE:
            raise LabError(
                f"The limits are {MAX_HOUSEHOLDS:,} households and {MAX_PEOPLE:,} people. "
                "Choose part of the town with --area W,S,E,N."
            )
        return households, people

    def place(self) -> Place:
        outlets, (households, people) = self.outlets(), self._population()
        return Place(self.settings, self.map, outlets, households, people, tuple(self.notes))


def mapping_notes(tables: Mapping[str, Table]) -> Iterator[str]:
    for noun, table in tables.items():
        read = [
            name if plain(h) == plain(name) else f"{h} as {name}"
            for name, h in table.mapping.items()
        ]
        others = table.others.columns
        use = "can be groups" if noun == "households" else "are not used"
        rest = f" The other columns {use}: {listed(others, 8)}." if others else ""
        yield f"Of {noun}, read {listed(read, 20)}.{rest}"


def name_from(file_name: str) -> str:
    words = re.findall(r"[^\W_]+", file_name.partition(".")[0])
    return " ".join(words).title()[:60] or "The town"


def import_place(
    path: Path,
    settings: Settings,
    files: Mapping[str, File],
    columns: Mapping[str, str | None],
    area: Area | None,
    count: int | None,
) -> Place:
    notes: list[str] = []
    tables = read_tables(files, columns, notes)
    is_sampled = bool(count or tables.keys() - {"outlets"})
    town_map, outlets, map_notes = read_map(path, area, is_sampled=is_sampled)
    notes = [*map_notes, *mapping_notes(tables), *notes]
    return Assembly(settings, town_map, tables, notes, area, count, outlets).place()
