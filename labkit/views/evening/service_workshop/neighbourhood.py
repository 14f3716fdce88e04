"""A place and residents of one's own, drafted side by side and then played."""

from labkit.core.units import counted
from labkit.evening.definitions.hours import END
from labkit.evening.files.saves import Neighbourhood
from labkit.evening.report.notes import scenario_notes
from labkit.evening.rules.run import Run
from labkit.views.evening.player import Player
from labkit.views.evening.service_workshop.place import PlaceCard
from labkit.views.evening.service_workshop.residents import ResidentsCard
from labkit.views.kit.controls import Box, box, button, headline, html, tag


class NeighbourhoodTab(Box):
    def __init__(self, player: Player) -> None:
        self._player = player
        self._following: object = None
        self._outcome: Run | None = None
        self._residents, self._place = ResidentsCard(player), PlaceCard(player)
        self._summary = html()
        self._play = button("Play this neighbourhood", player.action(self._start), "lab-primary")
        super().__init__(
            "lab-stack",
            box("lab-card lab-banner", self._summary, self._play),
            box("lab-columns lab-ragged", self._residents, self._place),
        )

    def _start(self) -> None:
        game = self._player.game
        brought = (self._place.scenario, self._residents.roster)
        game.start_fresh(*brought, design=game.design, seed=game.setup.seed)
        self._player.look_afresh()

    def refresh(self) -> None:
        game = self._player.game
        playing = game.neighbourhood
        if (playing, game.draft) != self._following:
            self._place.take((game.draft or playing).scenario)
            self._residents.take((game.draft or playing).roster)
        brought = Neighbourhood(scenario=self._place.scenario, roster=self._residents.roster)
        draft = playing.replace(**dict(brought))
        game.draft = None if draft == playing else brought
        self._player.save()
        self._following = (playing, game.draft)
        self._place.refresh(draft.figures)
        self._residents.refresh()
        is_sound = self._place.is_sound and self._residents.is_sound
        self._play.disabled = draft == playing or not is_sound
        if self._outcome is None or self._outcome.setup != draft:
            self._outcome = Run(draft, END)
        totals, homes = self._outcome.totals, counted(len(draft.roster.households), "household")
        if not is_sound:
            hint = "Mend what was refused below, and then play."
        elif draft == playing:
            hint = "This is the neighbourhood that you are playing. Change it below."
        else:
            hint = "Playing it starts a fresh evening, and keeps the present one as a backup."
        self._summary.value = headline(
            f"{draft.scenario.name}: {counted(totals.residents, 'resident')} in {homes}",
            f"As it stands, {totals.reached:,} get their evening and {totals.fed:,} are fed.",
            hint,
        ) + "".join(tag("p", note, "lab-warning") for note in scenario_notes(draft.scenario))
