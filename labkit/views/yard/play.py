"""The yard's view state for one person. Every action of theirs goes through it."""

from collections.abc import Callable

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.tools.rules import advice, hotbar, using
from labkit.tools.rules.hints import Hint, Move, next_hint
from labkit.tools.rules.state import HOTBAR_SLOTS, Tool, YardState
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import set_class
from labkit.views.kit.host import Callback, Host
from labkit.workshop.realtime import RealtimeWorkshop

POINTED = "lab-pointed"


class Play:
    """After any action, every part of the screen refreshes."""

    def __init__(self, host: Host, shop: RealtimeWorkshop) -> None:
        self.host, self.shop, self.yard = host, shop, shop.yard
        self.on_change: list[Callback] = []
        self.problem: str | None = None
        self.last_use: using.Use | None = None
        self.shown: Hint | None = None  # what Show me is pointing at, until the next action
        self._task = advice.next_task(self.state)
        self._inspected: str | None = None
        self._is_acting = False
        self._bindings = Bindings(self.action)
        self.bind, self.dropdown = self._bindings.bind, self._bindings.dropdown
        shop.on_change = self.refresh

    @property
    def state(self) -> YardState:
        return self.shop.world.yard

    @property
    def tasks(self) -> list[str]:
        """The tasks that the player can see."""
        tasks = self.state.content.tasks.items()
        return [key for key, task in tasks if not task.hidden or using.is_open(self.state, task)]

    @property
    def task(self) -> str:
        return self._task if self._task in self.tasks else self.tasks[0]

    @property
    def tool(self) -> Tool | None:
        """The tool whose card is shown: the one picked in storage, or else the one in hand."""
        return self.state.tools.get(self._inspected or "") or hotbar.held(self.state)

    def action(self, change: Callable[[], object]) -> Callback:
        return lambda: self.host.call(lambda: self._act(change))

    def _act(self, change: Callable[[], object]) -> None:
        self.problem, self.last_use, self.shown, self._is_acting = None, None, None, True
        self.state.news = []
        try:
            change()
        except LabError as error:
            self.problem = str(error)
        finally:
            self._is_acting = False
        self.refresh()

    def refresh(self) -> None:
        if not self._is_acting:
            self._bindings.refresh(self.on_change)

    def pick(self, task: str) -> None:
        self._task = task

    def inspect(self, tool: str | None) -> None:
        self._inspected = tool

    def hold(self, tool: str) -> None:
        self._inspected = None
        self.yard.hold(tool)

    def use(self) -> None:
        self._inspected, self.last_use = None, self.yard.use(self.task)

    def take_suggestion(self) -> None:
        suggestion = self.yard.suggest(self.task)
        if suggestion.tool is None:
            raise LabError(suggestion.reason)
        self.hold(suggestion.tool)
        self.yard.switch_mode(suggestion.tool, self.state.content.tasks[self.task].action)

    def show_me(self) -> None:
        """Make the hint's move ready, so that only its button is left to press."""
        self.shown = hint = next_hint(self.state)
        if hint.move is Move.USE and hint.tool:
            self.pick(str(hint.choices[0]))
            self.hold(hint.tool)
            self.yard.switch_mode(hint.tool, self.state.content.tasks[self.task].action)
        elif hint.tool:
            self.inspect(hint.tool)

    def point(self, button: widgets.Button, move: Move | None) -> bool:
        """Mark a button if its move is the one shown, and say whether it is."""
        is_shown = bool(move and self.shown and self.shown.move is move)
        set_class(button, POINTED, on=is_shown)
        return is_shown

    def choose_slot(self, index: int) -> None:
        if tool := self.state.hotbar[index]:
            self.hold(tool)

    def obey(self, command: str) -> None:
        """Carry out one of the commands that a key can be bound to."""
        state, tasks = self.state, sorted(self.tasks, key=lambda k: self.state.content.tasks[k].at)
        if command.startswith("slot "):
            self.choose_slot(int(command.removeprefix("slot ")) - 1)
        elif command == "next slot":
            ring = ((state.slot + step) % HOTBAR_SLOTS for step in range(1, HOTBAR_SLOTS + 1))
            self.choose_slot(next((index for index in ring if state.hotbar[index]), 0))
        elif command.endswith(" task"):
            step = 1 if command == "next task" else -1
            self.pick(tasks[(tasks.index(self.task) + step) % len(tasks)])
        elif command == "use":
            self.use()
        elif command == "take the suggestion":
            self.take_suggestion()
        elif held := hotbar.held(state):
            self.yard.switch_mode(held.id)
