"""The map screen: five steps beside one map."""

from collections.abc import Callable, Generator
from concurrent.futures import Executor
from functools import partial

from labkit.core.errors import LabError
from labkit.experiments.workers.chunks import run_once
from labkit.planning.planner import Planner
from labkit.planning.runs import warm_up
from labkit.planning.towns import Packed, unpacked
from labkit.planning.uploads import SHARED
from labkit.storage.home import Home
from labkit.town import Proposal, Town
from labkit.views.kit.controls import box, button, html, reveal, tag
from labkit.views.kit.earlier_saves import SavesDrawer
from labkit.views.kit.frame import Framed
from labkit.views.kit.host import Callback, Host
from labkit.views.kit.jobs import Job
from labkit.views.kit.progress import Progress
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.tabs import Tabs
from labkit.views.town.day import DayPlayer
from labkit.views.town.desk import Desk, Step
from labkit.views.town.steps.best_site import BestSiteStep
from labkit.views.town.steps.place import PlaceStep
from labkit.views.town.steps.proposing import CHANGE, COMPARE, ProposingStep
from labkit.views.town.steps.today import TodayStep
from labkit.views.town.town_map import Deed, TownMap

FOLLOW_SECONDS = 0.5
PLACE = PlaceStep.TITLE
STEPS: dict[str, type[Step]] = {
    PLACE: PlaceStep,
    TodayStep.TITLE: TodayStep,
    CHANGE: ProposingStep,
    COMPARE: ProposingStep,
    BestSiteStep.TITLE: BestSiteStep,
}
TAGLINE = "Change one thing on your own streets, and see who eats"
NO_FOOD = "This town has no food outlet yet. Add the shops that people use, and then go on."


class TownView(Framed):
    """What ``town()`` returns. ``offered`` is a town that somebody has given the visitor."""

    def __init__(self, host: Host, home: Home, offered: Packed | None = None) -> None:
        self._host, self._planner = host, Planner(home, offered)
        planner, action = self._planner, self._action
        self._desk = Desk(host, planner, action, self._refresh, self._redraw, self._go_to)
        self._steps, self._key = dict[type[Step], Step](), ""
        self._step: Step | None = None
        self._warmed: Town | None = None
        self._stop_warming: Callback = lambda: None
        self._title, self._remarks, self._problems = html("lab-title"), Remarks(), Remarks()
        self._tabs = Tabs({name: name for name in STEPS}, self._go_to, action)
        self._saves = SavesDrawer(planner.autosaves, planner.reopen, action)
        self._undo = button("Undo", action(planner.undo))
        self._loading = Progress(host)
        self._map = TownMap(lambda read: action(lambda: self._do(read()))())
        self._day = DayPlayer(self._desk, self._map)
        self._stage = box("lab-town-stage", self._map, self._day, self._remarks)
        self._side = box("lab-stack lab-town-side")
        header = box("lab-header", self._title, self._tabs, self._undo, self._saves.handle)
        body = box("lab-town-body", self._stage, self._side)
        page = box("lab-page lab-town", header, self._saves, self._problems, self._loading, body)
        super().__init__(host, home, page)
        self._refresh()
        host.on_close(partial(self._warm, None))
        host.on_close(
            host.every(FOLLOW_SECONDS, lambda: self._refresh() if planner.follow() else None)
        )

    @property
    def town(self) -> Town:
        """The one on screen, with its corrections."""
        return self._planner.open_town

    @property
    def proposal(self) -> Proposal:
        return self._planner.work.proposal

    def _action(self, work: Callable[[], object]) -> Callback:
        def act() -> None:
            self._remarks.catching(work)()
            self._refresh()

        return lambda: self._host.call(act)

    def _go_to(self, step: str) -> None:
        if step != PLACE and not self.town.shops:
            raise LabError(NO_FOOD)
        if not {step, self._planner.step} <= {TodayStep.TITLE, CHANGE, COMPARE}:
            self._desk.pick(None)
        self._planner.go_to(step)

    def _do(self, deed: Deed | None) -> None:
        self._map.answered += 1
        if deed is None or self._step is None:
            return
        if deed.point is None:
            self._desk.pick(deed.part)
        elif deed.service and deed.service in self._step.scene().palette:
            self._step.place(deed.service, deed.point)
        elif any(e.part == deed.part and e.moves for e in self._step.scene().marks) and deed.part:
            self._step.move(deed.part, deed.point)

    def _load(self) -> None:
        """Read the saved town on a worker, since a large one takes seconds."""
        planner, key = self._planner, self._key
        is_limited = self._host.is_shared and not (planner.offered and planner.offered.key == key)

        def steps(executor: Executor | None) -> Generator[Packed, None, None]:
            packed = run_once(partial(unpacked, planner.towns.read(key)), executor)
            if is_limited:
                SHARED.check(packed.town)
            yield packed

        def take(packed: Packed) -> float:
            planner.take(packed)
            return 1

        self._loading.start(steps, take, self._desk.refresh)

    def _warm(self, town: Town | None) -> None:
        """So that the first answer need not wait for the workers to start and route the town."""
        if town is self._warmed:
            return
        self._stop_warming()
        if town and town.shops:
            job = Job(partial(warm_up, town), lambda _step: None, lambda _error: None)
            self._warmed, self._stop_warming = town, self._host.run(job)

    def _refresh(self) -> None:
        planner, town = self._planner, self._planner.town
        if planner.work.town != self._key:
            self._key, self._desk.picked = planner.work.town, None
            self._loading.stop()
            if town is None:
                self._load()
        name = planner.step if planner.step in STEPS and town and town.shops else PLACE
        if (kind := STEPS[name]) not in self._steps:
            self._steps[kind] = kind(self._desk)
            self._side.children = list(self._steps.values())
        self._step = self._steps[kind]
        for step in self._steps.values():
            reveal(step, shown=step is self._step and not self._loading.is_running)
            if step is not self._step:
                step.rest()
        self._step.refresh()
        self._title.value = tag("h1", planner.work.name) + tag("p", TAGLINE)
        self._tabs.mark(None if self._loading.is_running else name)
        self._undo.disabled = not planner.can_undo
        self._saves.refresh()
        self._problems.say(*filter(None, [planner.notice]), classes="lab-warning")
        reveal(self._stage, shown=town is not None)
        if town:
            self._warm(town)
            self._day.refresh(self._played(name))
            self._redraw()

    def _played(self, step: str) -> Proposal | None:
        """The proposal with which this step plays a day, if it plays one."""
        if STEPS[step] is ProposingStep and not self._planner.fault_of(self.proposal):
            return self.proposal
        return Proposal() if step == TodayStep.TITLE else None

    def _redraw(self) -> None:
        if self._step and (town := self._planner.town):
            self._map.show(town, self._step.scene(), self._desk.picked)

    def __repr__(self) -> str:
        return "The town on a map (run this cell in JupyterLab to use it)"
