"""The room, with the designer's controls beside it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from labkit.importing.files import PathLike
from labkit.storage.home import Home
from labkit.views.kit.controls import box, button, html, reveal, tag
from labkit.views.kit.earlier_saves import SavesDrawer
from labkit.views.kit.frame import Framed, reported_in
from labkit.views.kit.host import Host
from labkit.views.kit.remarks import Remarks
from labkit.views.workshop.levers import Levers
from labkit.views.workshop.plan import horizon_ms, plan_of, refund_of
from labkit.views.workshop.stage import Stage
from labkit.views.workshop.timeline import Timeline
from labkit.views.workshop.tuning import Tuning
from labkit.workshop import Workshop
from labkit.workshop.definitions.goods import Task
from labkit.workshop.realtime import RealtimeWorkshop
from labkit.workshop.rules.state import World

TICK_SECONDS = 1


class RoomView(Framed):
    """What ``room`` returns."""

    def __init__(self, host: Host, home: Home, content: PathLike | None = None) -> None:
        self._host, self._is_seen, self._renew_at = host, False, 0
        self._shop = shop = RealtimeWorkshop(home, content, host.now)
        self._title, self._remarks, self._news = html("lab-title"), Remarks(), Remarks()
        self._action = reported_in(host, self._remarks)
        self._problems, self._dismiss = Remarks(), button("OK", self._action(self._forget_notice))
        self._stage = Stage(
            lambda is_seen: host.call(partial(self._watch, is_seen)),
            lambda deed: self._action(partial(self._do, deed))(),
        )
        self._levers, self._timeline = Levers(shop, self._action), Timeline(host, shop)
        self._tuning = Tuning(host, shop)
        self._tools = box("lab-stack", self._levers, self._tuning)
        notes = box("lab-row", self._problems, self._dismiss)
        room = box(
            "lab-stack",
            self._stage,
            self._remarks.add_class("lab-room-outcome"),
            self._news,
            notes,
            self._timeline,
        )
        self._saves = SavesDrawer(shop.autosaves, shop.reopen, self._action)
        header = box("lab-header", self._title, self._saves.handle)
        body = box("lab-room-page", room, self._tools)
        super().__init__(host, home, box("lab-page", header, self._saves, body), content)
        shop.on_change = self._replan
        self._replan()
        stop = host.every(TICK_SECONDS, self._tick)
        for callback in (stop, shop.close, self._tell_presence):
            host.on_close(callback)

    @property
    def workshop(self) -> Workshop:
        """The workshop being shown. Changes made to it from code appear at once and are saved."""
        return self._shop

    def _do(self, deed: dict[str, Any]) -> None:
        shop, item, marker = self._shop, deed.get("item", ""), deed.get("marker")
        deeds: dict[str, Callable[[], object]] = {
            "knock": shop.unlock,
            "poke": shop.poke,
            "drop_off": lambda: shop.drop_off(item, deed["task"]),
            "collect": lambda: self._collect(item, marker),
            "put_in_play": lambda: shop.put_in_play(item, marker=marker),
            "put_away": lambda: shop.put_away(item),
            "buy": lambda: shop.buy(deed["kind"]),
            "buy_queue_place": shop.buy_queue_place,
        }
        deeds[deed["deed"]]()

    def _collect(self, item: str, marker: int | None) -> None:
        world = self._shop.world
        is_scraps = any(each.item == item and each.task is Task.DESTROY for each in world.tray)
        self._shop.collect(item, marker=marker)
        if is_scraps:
            name, refund = world.kind_of(item).name, refund_of(world, world.items[item])
            self._remarks.say(f"{name} is gone. You get {refund}.", classes="lab-news")

    def _watch(self, is_seen: bool) -> None:
        was_seen, self._is_seen = self._is_seen, is_seen
        if is_seen != was_seen:
            (self._shop.open_view if is_seen else self._shop.close_view)()
        else:
            self._shop.tick()
            self._replan()  # another copy of the view has appeared, and needs a current plan

    def _forget_notice(self) -> None:
        self._shop.problems.pop("notice", None)
        self._show(self._shop.world)

    def _tick(self) -> None:
        world = self._shop.tick()
        if self._is_seen and world.now >= self._renew_at:
            self._replan()
        else:
            self._show(world)

    def _replan(self) -> None:
        world, speed = self._shop.world, self._shop.speed
        self._stage.plan = plan_of(world, speed)
        self._renew_at = world.now + horizon_ms(speed) // 20
        self._show(world)

    def _show(self, world: World) -> None:
        shop, name = self._shop, world.content.tinkerer.name
        self._title.value = tag("h1", f"{name}’s workshop" if world.unlocked else "Down the lane")
        tray = {each.item: world.kind_of(each.item).name for each in world.tray}
        done = [tray[each] for each in shop.finished_while_away if each in tray]
        note = f"While you were away, {name} finished: {', '.join(done)}."
        self._news.say(*[note] * bool(done), classes="lab-news")
        problems = (line for each in shop.problems.values() for line in each.splitlines())
        self._problems.say(*problems, classes="lab-warning")
        reveal(self._dismiss, shown="notice" in shop.problems)
        self._saves.refresh()
        for panel in (self._tools, self._timeline):
            reveal(panel, shown=world.unlocked)
        self._tell_presence(is_playing=self._is_seen and world.unlocked and shop.speed > 0)
        if world.unlocked:
            self._levers.show(world)
            self._tuning.show(world.content)
            self._timeline.show(world)

    def _tell_presence(self, *, is_playing: bool = False) -> None:
        self._host.presence.keep(self, "Playing the workshop", "playing", going_on=is_playing)

    def __repr__(self) -> str:
        return "The tinkerer's workshop (run this cell in JupyterLab to go in)"
