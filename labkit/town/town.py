"""A town: import it from a map, keep it in a folder, and ask about it."""

from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Self

import polars as pl

from labkit.core.arguments import whole
from labkit.core.errors import LabError, quote
from labkit.core.shipped import shipped
from labkit.experiments.model import Model
from labkit.importing.files import IN_PYTHON, File, PathLike, as_path
from labkit.town.access import Access
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.settings import MAX_HOUSEHOLDS, Settings
from labkit.town.files.archive import read_zip
from labkit.town.files.assembling import import_place, name_from
from labkit.town.files.folder import read_folder, write_folder
from labkit.town.files.outlets import outlets_frame
from labkit.town.files.settings import parse_settings
from labkit.town.files.tables import MAX_BYTES
from labkit.town.map.geometry import Area
from labkit.town.map.osm import MAX_MAP_BYTES
from labkit.town.model import group_columns, town_model
from labkit.town.place import Place
from labkit.town.report.access import access_frame
from labkit.town.report.provenance import description, inputs_frame
from labkit.town.setups import proposal_of

EXAMPLE = "example"


class Town(Place):
    """Streets, outlets and households. It never changes: a ``Proposal`` says what would."""

    @classmethod
    def of(cls, place: Place) -> Self:
        return cls(
            place.settings, place.map, place.shops, place.households, place.people, place.notices
        )

    @classmethod
    def from_osm(
        cls,
        path: PathLike,
        *,
        area: Sequence[float] | str | None = None,
        outlets: PathLike | None = None,
        households: PathLike | None = None,
        people: PathLike | None = None,
        columns: Mapping[str, str | None] | None = None,
        count: int | None = None,
        seed: int = 0,
        name: str | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Read an OpenStreetMap file and any tables, and draw what they leave out.

        ``area`` is west, south, east and north, and chooses the homes. ``columns`` maps a field to
        its header. ``count`` is how many households to have, sampled by their weights.
        """
        given = {"outlets": outlets, "households": households, "people": people}
        files = {
            noun: File.read(each, max_bytes=MAX_BYTES).with_encoding(
                encoding, f"--encoding or {IN_PYTHON}"
            )
            for noun, each in given.items()
            if each is not None
        }
        title = name or name_from(as_path(path).name)
        return cls.of(
            import_place(
                as_path(path),
                Settings(name=title, seed=whole("seed", seed)),
                files,
                columns or {},
                None if area is None else Area.read(area),
                None if count is None else whole("count", count, 1, MAX_HOUSEHOLDS),
            )
        )

    @classmethod
    def load(cls, folder: PathLike, *, encoding: str | None = None) -> "Town":
        """From its folder, or a zip of that. ``"example"`` is the town that comes with labkit."""
        if folder == EXAMPLE:
            return _example()
        if (path := as_path(folder)).suffix.lower() == ".zip" and not path.is_dir():
            return cls.of(read_zip(File.read(path, max_bytes=MAX_MAP_BYTES), encoding))
        return cls.of(read_folder(path, encoding))

    def save(self, folder: PathLike) -> None:
        """Into a new or empty folder. Nothing is ever overwritten."""
        write_folder(self, as_path(folder))

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def outlets(self) -> pl.DataFrame:
        return outlets_frame(self.shops, self.settings.assumptions)

    @property
    def inputs(self) -> pl.DataFrame:
        """How many values of each input are given, come from the map, or are assumed."""
        return inputs_frame(self)

    @property
    def notes(self) -> list[str]:
        """What was read, what was left out, and what was assumed."""
        return list(description(self))

    def access(self, by: Sequence[str] | str = ()) -> Access:
        """Each household's distance from food and its usable hours, and a summary by group."""
        return Access(self, group_columns(self, by), access_frame(self))

    def model(
        self, proposal: Proposal | PathLike | None = None, *, by: Sequence[str] | str = ()
    ) -> Model:
        """The town as an ordinary model. With a proposal, that is part of its usual parameters."""
        usual = None if proposal is None else proposal_of(proposal, Path())
        return town_model(self, usual, by, Path())

    def __repr__(self) -> str:
        return "\n".join(self.notes)

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(each)}</p>" for each in self.notes)
        return f'<div class="mathjax_ignore">{lines}</div>'


@cache
def _example() -> Town:
    folder = shipped("content") / "town"
    settings, _ = parse_settings(File.read(folder / "example.toml", max_bytes=MAX_BYTES))
    return Town.of(import_place(folder / "example.osm", settings, {}, {}, None, None))


def town_of(given: object) -> Town:
    if isinstance(given, Town):
        return given
    if not isinstance(given, str | Path):
        raise LabError(f"A town is a Town, or the name of its folder, not {quote(given)}.")
    return Town.load(given)
