"""The result of a site search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from labkit.core.arguments import whole
from labkit.core.table import Table
from labkit.core.units import counted
from labkit.experiments.contest import contenders, ties_sentence
from labkit.experiments.effects import Effect
from labkit.experiments.observation import Array
from labkit.experiments.ranking import Ranking
from labkit.experiments.results import Presentable
from labkit.experiments.statistics import Verdict
from labkit.importing.files import PathLike
from labkit.town.definitions.proposal import Opening, Proposal, Service
from labkit.town.definitions.services import services
from labkit.town.files.results import as_rows, write_places
from labkit.town.map.extract import CREDIT
from labkit.town.map.geometry import Point
from labkit.town.report import wording
from labkit.town.report.effects import effects_against
from labkit.town.report.provenance import LIMITS, answer_notes
from labkit.town.rules.measures import BURDEN, MEASURES, MISSED, SUBSIDY
from labkit.town.town import Town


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
    ranking: Ranking
    draws: int
    _listed: pl.DataFrame
    _today: Array  # a row for each run, and a column for each measure

    @cached_property
    def effects(self) -> dict[str, dict[str, Effect]]:
        """Against today, by site and measure. The best site is first."""
        found = {name: dict[str, Effect]() for name in self.ranking.levels}
        for measure in (MISSED, BURDEN, SUBSIDY):
            today = self._today[:, list(MEASURES).index(measure)]
            effects = effects_against(today, self.ranking.values_of(measure), measure)
            for name, effect in zip(self._listed["name"], effects, strict=True):
                found[name][measure] = effect
        return found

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
            self._listed.drop("minutes_saved"), "name", maintain_order="left"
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
        return proposal_at(self.service, (lat, lon)).replace(name=f"{self.title}, {name}"[:60])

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
        ties = self.ranking.could_be_best[1:]
        luck = (
            ties_sentence(ties)
            if ties
            else "The site clearly beats the others under these assumptions."
        )
        wins = f"it wins {best['wins_share']:.0%} of {self.draws:,} draws"
        if steadiest["wins_share"] > best["wins_share"]:
            wins += f", and “{steadiest['name']}” wins {steadiest['wins_share']:.0%}"
        return f"{luck} When the assumptions are drawn from their ranges, {wins}."

    def _hunger_elsewhere(self) -> str:
        """The least burden need not be the least hunger."""
        names, missed = self._listed["name"].to_list(), self.ranking.values_of(MISSED)
        best, fullest = names.index(self.sites["name"][0]), int(missed.mean(axis=0).argmin())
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
            "No site clearly lowers the burden." * (best[BURDEN].verdict is not Verdict.LOWER),
            wording.hunger_sentence(
                f"{lead} for “{self.title}”, {name},",
                best[MISSED],
            ),
            wording.burden_sentence(best[BURDEN], best[MISSED], currency),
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
        return [method, *self.ranking.notes, *answer_notes(self.town), LIMITS, CREDIT]

    def write(self, path: PathLike) -> None:
        """Write ``sites`` as CSV, Parquet or GeoJSON, by the suffix."""
        write_places(self.sites, path)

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
                "yes" * site["could_be_best"],
                f"{site['wins_share']:.0%}",
            )
            for site in self.sites.iter_rows(named=True)
        ]
        return Table(
            ("Site", "Position", "Missed dinners", "Burden", "Could be best", "Wins"),
            rows,
            self.notes,
        )

    def __repr__(self) -> str:
        return f"{self.answer}\n\n{self.table.as_text()}"

    def _repr_html_(self) -> str:
        return self.table.as_html(caption=self.answer)
