"""The Inspect and Try panels: one neighbour's evening as it happens."""

from labkit.core.table import Table
from labkit.core.units import clock, money
from labkit.evening.definitions.roster import Roster
from labkit.evening.report.notes import unreachable_goal
from labkit.evening.rules.ledger import SHARED_FUNDS
from labkit.evening.rules.outcomes import courtyard_minutes
from labkit.evening.rules.run import Run
from labkit.views.evening import story
from labkit.views.evening.player import Player, Step
from labkit.views.kit.controls import Box, box, button, html, offer, reveal, tag


def neighbours(roster: Roster) -> list[tuple[str, object]]:
    """Choices for a dropdown."""
    return [(label, resident_id) for resident_id, label in roster.labels.items()]


class Inspector(Box):
    def __init__(self, player: Player) -> None:
        self._player = player
        self._intro, self._score = html(), html("lab-table")
        self._card, self._status, self._diary = html(), html(), html()
        self._who = player.dropdown("Neighbour", player.pick)
        self._build = button("Build something", player.action(lambda: player.go_to(Step.BUILD)))
        self._start = button("Start the trial", player.action(player.start_trial), "lab-primary")
        self._another = button("Try another idea", player.action(player.try_another))
        self._person = box("lab-stack", self._who, self._card, self._status, self._diary)
        actions = box("lab-row", self._start, self._build, self._another)
        super().__init__("lab-stack", self._intro, self._score, actions, self._person)
        player.on_change.append(self._refresh)
        player.on_minute.append(self._follow)

    def _refresh(self) -> None:
        player, game = self._player, self._player.game
        trying, on_trial = player.step is Step.TRY, game.playback.trial is not None
        reveal(self, shown=player.step in (Step.INSPECT, Step.TRY))
        reveal(self._score, shown=trying and on_trial)
        reveal(self._start, shown=trying and not on_trial)
        reveal(self._build, shown=not on_trial)
        reveal(self._another, shown=trying and on_trial)
        reveal(self._person, shown=on_trial or not trying)
        offer(self._who, neighbours(game.setup.roster), player.picked)
        self._card.value = story.card(game.playback.shown, player.picked)
        self._intro.value = self._introduction()

    def _introduction(self) -> str:
        game = self._player.game
        scenario = game.setup.scenario
        if self._player.step is not Step.TRY:
            gathering = scenario.courtyard
            return tag("h2", "Who makes it to the courtyard?") + tag(
                "p",
                f"The neighbours gather from {clock(gathering.open)} to {clock(gathering.close)}, "
                "but dinner comes first. "
                + (unreachable_goal(scenario) or "Press Play, and pick somebody to follow."),
            )
        if game.playback.trial:
            return ""
        cost = money(game.setup.budget.total_cents, scenario.currency)
        return tag("h2", game.setup.title) + tag(
            "p",
            f"The trial commits {cost} of the shared funds and starts paused at 16:00. "
            "The original arrangement runs on the same clock.",
        )

    def _follow(self) -> None:
        player, game = self._player, self._player.game
        if player.step in (Step.INSPECT, Step.TRY):
            self._status.value = story.status(game.playback.shown, player.picked)
            self._diary.value = story.diary(game.playback.shown, player.picked, latest_first=True)
        if game.playback.trial and player.step is Step.TRY:
            self._score.value = _score(game.playback.original, game.playback.trial).as_html()


def _score(original: Run, trial: Run) -> Table:
    def figures(run: Run) -> list[str]:
        evening = run.evening
        goal = evening.scenario.courtyard.goal_minutes
        fed = [person for person in evening.people if person.fed_at is not None]
        return [
            f"{len(fed):,}",
            f"{sum(courtyard_minutes(evening, person) >= goal for person in fed):,}",
            money(evening.ledger.balances[SHARED_FUNDS], evening.scenario.currency),
        ]

    labels = ["Fed", "Get their evening", "Shared funds"]
    rows = list(zip(labels, figures(original), figures(trial), strict=True))
    left = {outlet.room: outlet.stock for outlet in trial.evening.outlets}
    rows += [(f"{each.label}, portions", "", f"{left[each.room]:,}") for each in trial.setup.placed]
    return Table(("So far", "Original", "Changed"), rows)
