"""The evening's view state for one person. Every action of theirs goes through it."""

from collections.abc import Callable
from enum import StrEnum

from labkit.core.errors import LabError
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.hours import END, START
from labkit.evening.definitions.service import Offer
from labkit.evening.files.links import read_link
from labkit.evening.game import Game
from labkit.evening.rules.version import RULES
from labkit.storage.home import Home
from labkit.views.evening.allowance import check_resident_limit
from labkit.views.evening.block.camera import Camera
from labkit.views.evening.block.life import Moment
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.host import Callback, Host

FRAME_SECONDS = 1 / 24
AUTOSAVE_SECONDS = 2
MAX_FRAME_SECONDS = 0.5  # after a cell has blocked the kernel, play on rather than leap
SPEEDS = {"Slow": 3, "Normal": 9, "Fast": 30}  # the evening's minutes in each second


class Step(StrEnum):
    INSPECT = "Inspect"
    BUILD = "Build"
    TRY = "Try"
    COMPARE = "Compare"
    ODDS = "Odds"
    WORKSHOP = "Workshop"

    @property
    def shows_the_block(self) -> bool:
        return self in (Step.INSPECT, Step.BUILD, Step.TRY)


class Player:
    """Screens read this state and never each other. After any action, all of them refresh."""

    def __init__(self, host: Host, home: Home, game: Game) -> None:
        self.host, self.home, self.game = host, home, game
        self.camera = Camera()
        self.speed = SPEEDS["Normal"]
        self.beside = False
        self.problem: str | None = None
        self.unsaved: str | None = None
        self.on_change: list[Callback] = []
        self.on_minute: list[Callback] = []
        self.on_frame: list[Callback] = []
        self._stop_timer: Callback | None = None
        self._bindings = Bindings(self.action)
        self.bind, self.dropdown = self._bindings.bind, self._bindings.dropdown
        self._ticked_at = self._saved_at = 0.0
        self.look_afresh()
        host.on_close(self._close)

    def look_afresh(self) -> None:
        """Point the view at a game that has just been loaded or replaced."""
        game = self.game
        self.pause()
        self.moment = Moment(game.minute)
        self.room = 1
        self.picked, self.has_picked = game.setup.roster.residents[0].id, False
        self.floor = self._liveliest_floor()
        if game.playback.trial:
            self.step = Step.COMPARE if game.minute == END else Step.TRY
        else:
            self.step = Step.INSPECT

    def go_back(self) -> None:
        """Undo a change that began a new save, without leaving this screen."""
        step = self.step
        self.game.go_back()
        self.look_afresh()
        self.go_to(step)

    def follow(self, link: str) -> None:
        linked = read_link(link)
        check_resident_limit(linked.setup.roster, self.host)
        notice = RULES.notice("This link", linked.rules)
        self.game.take_up(linked.setup, linked.prototype, notice or "")
        self.look_afresh()
        if not self.game.playback.trial:
            self.go_to(Step.BUILD)

    def action(self, change: Callable[[], object]) -> Callback:
        """Wrap a change for a button."""
        return lambda: self.host.call(lambda: self._act(change))

    def _act(self, change: Callable[[], object]) -> None:
        self.problem = None
        try:
            change()
        except LabError as error:
            self.problem = str(error)
        self.save()
        self.refresh()

    def refresh(self) -> None:
        self._bindings.refresh(self.on_change + self.on_minute + self.on_frame)

    def redraw(self) -> None:
        self._bindings.refresh(self.on_frame)

    def save(self) -> None:
        self._saved_at = self.host.now()
        try:
            self.game.save()
            self.unsaved = None
        except LabError as error:
            self.unsaved = str(error)

    def _close(self) -> None:
        self.pause()
        # A page that was left must not bury the save of the one that followed it.
        if self.unsaved or not self.game.autosaves.is_overtaken:
            self.save()

    # Looking

    def go_to(self, step: Step) -> None:
        self.step = step
        if step not in (Step.INSPECT, Step.TRY):
            self.pause()
        if step is Step.BUILD:
            self.floor = 0

    @property
    def floors(self) -> list[int]:
        """The ground floor, and each floor that somebody lives on."""
        setup = self.game.setup
        return sorted({0, *map(setup.scenario.layout.floor_of, setup.roster.households)})

    def climb(self, by: int) -> None:
        floors = self.floors
        self.floor = floors[min(max(floors.index(self.floor) + by, 0), len(floors) - 1)]

    def pick(self, resident_id: str) -> None:
        self.picked, self.has_picked = resident_id, True
        if self.floor > 0:
            household = self.game.setup.roster.by_id[resident_id].household
            self.floor = self.game.setup.scenario.layout.floor_of(household)

    def pick_next(self, by: int) -> None:
        ids = list(self.game.setup.roster.by_id)
        self.pick(ids[(ids.index(self.picked) + by) % len(ids)])

    def _liveliest_floor(self) -> int:
        setup = self.game.playback.shown.setup
        if any(each.service.kind is Offer.MEAL for each in setup.placed):
            return 0
        return setup.scenario.layout.floor_of(min(setup.roster.households))

    # Trials

    def start_trial(self, design: Design | None = None, run: int | None = None) -> None:
        self.game.start_trial(design, run=run)
        self.seek(START)
        self.step, self.floor = Step.TRY, self._liveliest_floor()

    def replay(self, run: int) -> None:
        self.start_trial(run=run)

    def try_another(self) -> None:
        self.game.try_another()
        self.seek(START)
        self.go_to(Step.BUILD)

    # Time

    @property
    def playing(self) -> bool:
        return self._stop_timer is not None

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
            return
        if self.game.minute == END:
            self.seek(START)
        self._ticked_at = self.host.now()
        self._stop_timer = self.host.every(FRAME_SECONDS, self._tick)
        self._tell_presence()

    def pause(self) -> None:
        if self._stop_timer:
            self._stop_timer()
            self._stop_timer = None
            self._tell_presence()

    def _tell_presence(self) -> None:
        self.host.presence.keep(self, "Playing an evening", "playing", going_on=self.playing)

    def seek(self, minute: int) -> None:
        self.pause()
        self.game.playback.seek(minute)
        self.moment = Moment(self.game.minute, self.moment.seconds)

    def finish(self) -> None:
        """Skip to 22:00, and to the answer if a design is on trial."""
        self.seek(END)
        if self.game.playback.trial:
            self.step = Step.COMPARE

    def _tick(self) -> None:
        now = self.host.now()
        elapsed, self._ticked_at = min(now - self._ticked_at, MAX_FRAME_SECONDS), now
        minute = self.moment.minute + elapsed * self.speed
        self.moment = Moment(minute, self.moment.seconds + elapsed)
        if minute >= END:
            self._act(self.finish)
        elif int(minute) == self.game.minute:
            self.redraw()
        else:
            self.game.playback.seek(int(minute))
            if now - self._saved_at >= AUTOSAVE_SECONDS:
                self.save()
                self._bindings.refresh(self.on_change)
            self._bindings.refresh(self.on_minute + self.on_frame)
