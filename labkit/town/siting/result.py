"""The result of a site search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from labkit.core.arguments import whole
from labkit.core.printable import printable_line
from labkit.core.table import Table
from labkit.core.units import counted
from labkit.experiments.analyses.rank import Ranking
from labkit.experiments.record import Record
from labkit.experiments.results import Presentable
from labkit.experiments.statistics.ties import contenders, ties_sentence
from labkit.experiments.statistics.verdicts import OF_LUCK, OF_WORLDS, Effect
from labkit.importing.files import PathLike
from labkit.town.definitions.proposal import Opening, Proposal, Service
from labkit.town.definitions.services import services
from labkit.town.files.exports import as_rows, write_places
from labkit.town.map.extract import CREDIT
from labkit.town.map.geometry import Point
from labkit.town.results import wording
from labkit.town.results.provenance import answer_notes, doubts, limits
from labkit.town.rules.measures import BURDEN, MISSED, SUBSIDY
from labkit.town.siting.ranking import rank_sites
from labkit.town.town import Town

REPORTED = (MISSED, BURDEN, SUBSIDY)


def proposal_at(service: Service, point: Point) -> Proposal:
    fields = service.stated | {"lat": point[0], "lon": point[1]}
    return Proposal(open=(Opening.from_data(fields, source="The site"),))


@dataclass(frozen=True, repr=False, eq=False)
class Sites(Presentable):
    """``candidates`` are all that were screened, with the minutes of walking that each saves."""

    PRESENTER = "labkit.views.town.answers:present_sites"

    town: Town
    service: Service
    candidates: pl.DataFrame
    draws: int
    short_list: pl.DataFrame
    record: Record  # of today, and then of each site on the short list

    @cached_property
    def ranking(self) -> Ranking:
        return rank_sites(self.town, self.record, self.short_list["name"].to_list())

    @property
    def is_fixed(self) -> bool:
        return not self.record.worlds

    @cached_property
    def effects(self) -> dict[str, dict[str, Effect]]:
        """Against today, by site and measure. The best site is first."""
        with_today = rank_sites(self.town, self.record, ["", *self.short_list["name"]])
        found = {measure: with_today.effects_against("", measure) for measure in REPORTED}
        return {name: {n: each[name] for n, each in found.items()} for name in self.ranking.levels}

    @cached_property
    def sites(self) -> pl.DataFrame:
        """Best first. ``difference``, ``low`` and ``high`` are the change in the weekly burden."""
        rows = [
            {
                "name": name,
                "difference": each[BURDEN].difference.mean,
                **each[BURDEN].interval._asdict(),
                "could_be_best": name in self.ranking.could_be_best,
                "missed_dinners_difference": each[MISSED].difference.mean,
                SUBSIDY: each[SUBSIDY].changed.mean,
            }
            for name, each in self.effects.items()
        ]
        frame = pl.DataFrame(rows).join(
            self.short_list.drop("minutes_saved"), "name", maintain_order="left"
        )
        first = ("name", "lat", "lon", "difference", "low", "high", "could_be_best", "wins_share")
        return frame.select(*first, pl.exclude(first))

    @property
    def title(self) -> str:
        return self.service.name or services()[self.service.service].name or self.service.service

    def proposal(self, rank: int = 1) -> Proposal:
        """The service at the best site, or at the one of another rank."""
        name, lat, lon = self.sites.select("name", "lat", "lon").row(
            whole("rank", rank, 1, self.sites.height) - 1
        )
        title = printable_line(f"{self.title}, {name}")[:60]
        return proposal_at(self.service, (lat, lon)).replace(name=title)

    @property
    def _are_all_alike(self) -> bool:
        return not np.ptp(self.ranking.values_of(BURDEN), axis=1).any()

    def _sureness(self) -> str:
        best, steadiest = (
            self.sites.row(0, named=True),
            self.sites.row(self.sites["wins_share"].arg_max() or 0, named=True),
        )
        if self._are_all_alike:
            return "All the sites on the short list give exactly the same result."
        ties, wins = (
            self.ranking.could_be_best[1:],
            f"{best['wins_share']:.0%} of {self.draws:,} worlds",
        )
        if steadiest["wins_share"] > best["wins_share"]:
            wins += f", and “{steadiest['name']}” in {steadiest['wins_share']:.0%}"
        if self.is_fixed:
            luck = (
                ties_sentence(ties)
                if ties
                else "The site clearly beats the others under these assumptions."
            )
            return f"{luck} The intervals cover luck alone. The site is the best in {wins}."
        if ties:
            return f"It is the best in {wins}. {ties_sentence(ties)}"
        return "It beats each of the others in 19 worlds of 20 or more, so the order is clear."

    def _hunger_elsewhere(self) -> str:
        """The least burden need not be the least hunger."""
        names, missed = self.short_list["name"].to_list(), self.ranking.values_of(MISSED)
        best, fullest = names.index(self.sites["name"][0]), int(missed.mean(axis=0).argmin())
        if not self.is_fixed:
            missed = missed.reshape(self.draws, -1, len(names)).mean(axis=1)
        if best in contenders([-missed], -missed.mean(axis=0), deterministic=False):
            return ""
        more = (missed[:, best] - missed[:, fullest]).mean()
        return f"“{names[fullest]}” would avoid {more:,.1f} more missed dinners a week."

    @cached_property
    def sentences(self) -> list[str]:
        (name, best), currency = next(iter(self.effects.items())), self.town.settings.currency
        if all(each[BURDEN].difference.is_all_zero for each in self.effects.values()):
            return [f"No site is best: “{self.title}” changes nothing for anybody at any of them."]
        lead = "The best site" if len(self.ranking.could_be_best) == 1 else "The leading site"
        lead, name = ("Any site", f"such as {name}") if self._are_all_alike else (lead, name)
        sentences = [
            wording.eased_sentence(f"{lead} for “{self.title}”, {name},", best[BURDEN], currency),
            wording.hunger_sentence("It", best[MISSED]),
            wording.cost_sentence(best[SUBSIDY], currency),
            self._sureness(),
            self._hunger_elsewhere(),
        ]
        return list(filter(None, sentences))

    @property
    def answer(self) -> str:
        return " ".join(self.sentences)

    @property
    def notes(self) -> list[str]:
        method = (
            f"Of {counted(self.candidates.height, 'candidate')}, {self.sites.height} were each "
            f"played {self.ranking.count:,} times. Others may be about as good. A site is a spot "
            "on a street, where there may be no free building."
        )
        return [method, *self.ranking.notes, *answer_notes(self.town), limits(self.town), CREDIT]

    @property
    def warnings(self) -> list[str]:
        return [*self.ranking.findings, *doubts(self.town)]

    def write(self, path: PathLike) -> None:
        """Write ``sites`` as CSV, Parquet or GeoJSON, by the suffix."""
        write_places(self.sites, self.warnings, path)

    def to_dict(self) -> dict[str, object]:
        return {"answer": self.answer, "sites": as_rows(self.sites), "notes": self.notes}

    @property
    def table(self) -> Table:
        missed, burden = (
            wording.shows(self.town.settings.currency, n)[1] for n in (MISSED, BURDEN)
        )
        rows = [
            (
                site["name"],
                f"{site['lat']:.5f}, {site['lon']:.5f}",
                missed(site["missed_dinners_difference"]),
                wording.change_in(self.effects[site["name"]][BURDEN], burden),
                "yes" if site["could_be_best"] else "",
                f"{site['wins_share']:.0%}",
            )
            for site in self.sites.iter_rows(named=True)
        ]
        return Table(
            (
                "Site",
                "Position",
                "Missed dinners",
                f"Burden ({OF_LUCK if self.is_fixed else OF_WORLDS})",
                "Could be best",
                "Wins",
            ),
            rows,
            self.notes,
        )

    def _as_text(self) -> str:
        return f"{self.answer}\n\n{self.table.as_text()}"

    def _repr_html_(self) -> str:
        return self.table.as_html(caption=self.answer)
