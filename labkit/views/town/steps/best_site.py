"""Best site: search for it, see the short list with its ties, and take one as the proposal."""

from concurrent.futures import Executor
from functools import partial

from labkit.core.errors import LabError
from labkit.core.table import Table
from labkit.planning import edits
from labkit.planning.titles import Part
from labkit.town import Service, Sites
from labkit.town.definitions.services import services
from labkit.town.rules.changes import opened
from labkit.town.siting import searching
from labkit.views.explorer.card import Steps, finishing
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import box, button, offer, reveal
from labkit.views.town.answers import present_sites
from labkit.views.town.desk import Desk, MapAnswer, Step, result_of
from labkit.views.town.downloads import Downloads
from labkit.views.town.scene import Scene, site_marks
from labkit.views.town.shading import PALE, plain
from labkit.views.town.steps.proposing import COMPARE

HOW = "Each site is compared with today, without the rest of your proposal."
WAITING = "Screening the street junctions, and playing weeks at the best of them…"


def _present(result: Sites) -> MapAnswer:
    shown, table = present_sites(result), result.table
    header, *rows = ((name, *rest) for name, _position, *rest in (table.header, *table.rows))
    return MapAnswer(
        title=shown.title,
        answer=shown.answer,
        more=shown.more,
        warnings=shown.warnings,
        figures=shown.figures,
        table=Table(header, rows, result.notes),
        result=result,
        shading=plain(result.town.households.height, PALE),
    )


class BestSiteStep(Step):
    TITLE = "Best site"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._searched: object = None
        self._card, self._bindings = desk.main_card(), Bindings(desk.action)
        self._service = self._bindings.dropdown("Service", lambda _service: None)
        self._search = button("Find the best site", desk.action(self._begin), "lab-primary")
        self._site = self._bindings.dropdown("Site", desk.pick)
        take = button("Put it in the proposal", desk.action(self._take), "lab-primary")
        self._taking = box("lab-row lab-wrap", self._site, take)
        self._downloads = Downloads(desk.host, partial(result_of, self._card, Sites))
        *words, chart = self._card.lead.children
        controls = box("lab-row lab-wrap", self._service, self._search)
        self._card.lead.children = [*words, controls, self._taking]
        self.children = [
            self._card.lead,
            self._downloads,
            chart.add_class("lab-card"),
            self._card.details,
        ]

    def rest(self) -> None:
        """A search goes on out of sight, unless what it is about has changed."""
        if self._searched != (self.desk.planner.town, self._service.value):
            self._withdraw()

    def _withdraw(self) -> None:
        self._searched = None
        self._card.say(self.TITLE, "Where would a service help most?", HOW)

    def _options(self) -> list[tuple[str, Service]]:
        """The proposal's only opening comes first, on the terms that it was given."""
        usual = [(terms.name or name, Service(service=name)) for name, terms in services().items()]
        if len(openings := self.desk.planner.work.proposal.open) != 1:
            return usual
        terms = {k: v for k, v in openings[0].stated.items() if k not in ("lat", "lon")}
        own = Service(**terms)
        title = opened(openings[0], 0).title + ", as in the proposal" * (len(terms) > 1)
        return [(title, own), *(each for each in usual if each[1] != own)]

    def refresh(self) -> None:
        with self._bindings.refreshing():
            options = self._options()
            is_same = self._searched or list(self._service.options) == options
            offer(self._service, options, self._service.value if is_same else None)
        self.rest()
        result = result_of(self._card, Sites)
        reveal(self._search, shown=result is None and not self._card.is_working)
        reveal(self._taking, shown=result is not None)
        self._downloads.refresh()
        if result:
            ranked = enumerate(result.sites["name"], 1)
            with self._bindings.refreshing():
                offer(
                    self._site,
                    [(f"{n}. {name}", Part("site", str(n))) for n, name in ranked],
                    self.desk.picked,
                )

    def _begin(self) -> None:
        town, service = self.desk.town, self._service.value

        def steps(executor: Executor | None) -> Steps:
            return finishing(searching(town, service, executor), _present)

        self._card.rest()
        self._searched = town, service
        self._card.ask(self._searched, self.TITLE, steps, WAITING, self.desk.refresh)

    def _take(self) -> None:
        if (result := result_of(self._card, Sites)) is None:
            raise LabError("That search has been withdrawn. Search again.")
        found = result.proposal(int(self._site.value.key))
        self.desk.planner.propose(edits.siting, found.open[0])
        self.desk.go_to(COMPARE)

    def scene(self) -> Scene:
        today, result = super().scene(), result_of(self._card, Sites)
        if result is None:
            return today
        marks = [*today.marks, *site_marks(result.sites)]
        return Scene(self.desk.shading_of(self._card), marks, heat=result.candidates)
