"""A town: import it from a map, keep it in a folder, and ask about it."""

import datetime as dt
import os
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from functools import cache
from html import escape
from pathlib import Path
from typing import Self, TypeVar, overload

import polars as pl

from labkit.core.arguments import whole
from labkit.core.errors import LabError, quote
from labkit.core.printable import printable
from labkit.core.shipped import shipped
from labkit.experiments.model import Model
from labkit.experiments.progress import follow
from labkit.experiments.workers.chunks import MAX_RUNS
from labkit.importing.files import IN_PYTHON, File, PathLike, as_path
from labkit.town.data import TownData
from labkit.town.definitions.proposal import Proposal
from labkit.town.definitions.settings import MAX_HOUSEHOLDS, Settings
from labkit.town.files.counts import Counts, read_counts
from labkit.town.files.folder import read_folder, read_zip, write_folder
from labkit.town.files.gtfs_calendar import read_week_of
from labkit.town.files.gtfs_tables import feed_file
from labkit.town.files.importing import Sources, import_place, name_from
from labkit.town.files.layers import MAX_LAYER_BYTES, place_file
from labkit.town.files.outlets import outlets_frame
from labkit.town.files.settings import parse_settings
from labkit.town.files.tables import MAX_BYTES
from labkit.town.files.zone_tables import ZONE_TABLE, ZONES
from labkit.town.map.geometry import Area
from labkit.town.map.osm import MAX_MAP_BYTES
from labkit.town.model import group_columns, town_model
from labkit.town.parameters import proposal_of
from labkit.town.results.access import Access
from labkit.town.results.appraisal import Appraisal, appraisals
from labkit.town.results.checks import Checks, checking
from labkit.town.results.comparison import Comparison, comparisons, runs_for
from labkit.town.results.distances import access_frame
from labkit.town.results.fitting import EVALUATIONS, TownFit, fitting
from labkit.town.results.provenance import description, inputs_frame
from labkit.town.results.story import with_story
from labkit.town.results.travel_matrix import Places, travel_times

EXAMPLE = "example"

Result = TypeVar("Result")


def _finished(steps: Generator[float | Result, None, None]) -> Result:
    result = follow(
        steps, lambda step: (round(100 * step) if isinstance(step, float) else 100, 100)
    )
    assert not isinstance(result, float)
    return result


class Town(TownData):
    """Streets, outlets and households. It never changes: a ``Proposal`` says what would."""

    @classmethod
    def of(cls, place: TownData) -> Self:
        return cls(**{each.name: getattr(place, each.name) for each in fields(place)})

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
        draw_missing_people: bool = False,
        currency: str | None = None,
        dinner_price: float | None = None,
        zones: PathLike | None = None,
        zone_table: PathLike | None = None,
        gtfs: PathLike | Sequence[PathLike] = (),
        week_of: dt.date | str | None = None,
    ) -> Self:
        """Read an OpenStreetMap file and any tables, and draw what they leave out.

        ``area`` is west, south, east and north, and chooses the homes. ``columns`` maps a field to
        its header. ``count`` is how many households to have, sampled by their weights.
        ``draw_missing_people`` fills up the households that ``people`` lists only in part.
        ``dinner_price`` is what one person's dinner costs in groceries, in ``currency``. Every
        usual amount of money is set in proportion to it. ``zones`` has their shapes, and
        ``zone_table`` their counts. ``gtfs`` is one feed or several, and ``week_of`` a day of the
        week to take from them.
        """
        given = {"outlets": outlets, "households": households, "people": people}
        given |= {ZONES: zones, ZONE_TABLE: zone_table}
        option = f"--encoding or {IN_PYTHON}"
        files = {
            noun: place_file(
                each, max_bytes=MAX_LAYER_BYTES if noun == ZONES else MAX_BYTES
            ).with_encoding(encoding, option)
            for noun, each in given.items()
            if each is not None
        }
        feeds = [
            feed_file(each)
            for each in ([gtfs] if isinstance(gtfs, str | os.PathLike) else gtfs or ())
        ]
        if week_of is not None and not feeds:
            raise LabError("A week is chosen, but no GTFS feed is given to take it from.")
        title = name or name_from(as_path(path).name)
        settings = Settings.in_local_money(
            currency, dinner_price, name=title, seed=whole("seed", seed)
        )
        sources = Sources(
            files,
            columns or {},
            None if area is None else Area.read(area),
            None if count is None else whole("count", count, 1, MAX_HOUSEHOLDS),
            draw_missing_people,
            feeds,
            read_week_of(week_of),
        )
        return cls.of(import_place(as_path(path), settings, sources))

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
    def outlets(self) -> pl.DataFrame:
        return outlets_frame(self)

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

    def travel(
        self,
        origins: Places,
        destinations: Places,
        *,
        mode: str = "walk",
        at: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """The ``minutes`` from each ``from_id`` to each ``to_id``, or null where there is no way.

        Both are tables with ``id``, ``lat`` and ``lon``. ``mode`` is walk, wheelchair, bicycle, car
        or bus. For the bus, ``at`` is when one sets out, such as ``"Mo 14:00"``.
        """
        return travel_times(self, origins, destinations, mode, at, encoding)

    def check(
        self,
        counts: Counts | None = None,
        *,
        seed: int = 0,
        executor: Executor | None = None,
        encoding: str | None = None,
    ) -> Checks:
        """Today's simulated week beside published figures, and any ``counts`` of your own."""
        own = None if counts is None else read_counts(self, counts, encoding)
        return _finished(checking(self, own, whole("seed", seed), executor))

    def calibrate(
        self,
        counts: Counts,
        *,
        evaluations: int = EVALUATIONS,
        seed: int = 0,
        executor: Executor | None = None,
        encoding: str | None = None,
    ) -> TownFit[Self]:
        """Fit the worlds to your ``counts``. The result's ``town`` has them, and can be saved."""
        own = read_counts(self, counts, encoding)
        return _finished(fitting(self, own, evaluations, whole("seed", seed), executor))

    def model(
        self, proposal: Proposal | PathLike | None = None, *, by: Sequence[str] | str = ()
    ) -> Model:
        """The town as an ordinary model. With a proposal, that is part of its usual parameters."""
        usual = None if proposal is None else proposal_of(proposal, Path())
        return with_story(self, town_model(self, usual, by, Path()))

    def __repr__(self) -> str:
        return printable("\n".join(self.notes))

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(each)}</p>" for each in self.notes)
        return f'<div class="mathjax_ignore">{lines}</div>'


@cache
def _example() -> Town:
    folder = shipped("content") / "town"
    settings, *_ = parse_settings(File.read(folder / "example.toml", max_bytes=MAX_BYTES))
    wards = {ZONES: place_file(folder / "example_wards.geojson")}
    sources = Sources(wards, feeds=[feed_file(folder / "example_buses")])
    place = import_place(folder / "example.osm", settings, sources)
    return Town.of(replace(place, notices=()))


def town_of(given: object) -> Town:
    if isinstance(given, Town):
        return given
    if not isinstance(given, str | Path):
        raise LabError(f"A town is a Town, or the name of its folder, not {quote(given)}.")
    return Town.load(given)


def _titled(given: Proposal | PathLike) -> Proposal:
    """Among several, a file without a name of its own is called after the file."""
    proposal = proposal_of(given, Path())
    if isinstance(given, Proposal) or proposal.name != Proposal().name:
        return proposal
    return proposal.replace(name=name_from(as_path(given).name))


@overload
def compare(
    town: Town | PathLike,
    proposal: Proposal | PathLike,
    *,
    runs: int | None = None,
    fixed: bool = False,
    seed: int = 0,
    by: Sequence[str] | str = (),
    executor: Executor | None = None,
) -> Comparison: ...


@overload
def compare(
    town: Town | PathLike,
    proposal: list[Proposal] | list[PathLike] | tuple[Proposal | PathLike, ...],
    *,
    runs: int | None = None,
    fixed: bool = False,
    seed: int = 0,
    by: Sequence[str] | str = (),
    executor: Executor | None = None,
) -> Appraisal: ...


def compare(
    town: Town | PathLike,
    proposal: Proposal | PathLike | Sequence[Proposal | PathLike],
    *,
    runs: int | None = None,
    fixed: bool = False,
    seed: int = 0,
    by: Sequence[str] | str = (),
    executor: Executor | None = None,
) -> Comparison | Appraisal:
    """Play a week with and without a proposal, many times, and say who gains and who loses.

    A list of proposals gives them side by side. ``by`` names further columns of the households to
    break the answer down by. The ``runs`` are shared among worlds that draw the assumptions and the
    assumed people, unless it is ``fixed``.
    """
    place = town_of(town)
    runs, seed = None if runs is None else whole("runs", runs, 2, MAX_RUNS), whole("seed", seed)
    total = runs_for(place, runs, fixed=fixed)

    def count(result: Comparison | Appraisal) -> tuple[int, int]:
        return result.count, max(result.count, total)

    if isinstance(proposal, list | tuple):
        several = list(map(_titled, proposal))
        return follow(appraisals(place, several, runs, by, executor, seed=seed, fixed=fixed), count)
    plan = proposal_of(proposal, Path())
    return follow(comparisons(place, plan, runs, by, executor, seed=seed, fixed=fixed), count)
