"""Editing a design, with undo and redo."""

from collections.abc import Callable

from labkit.evening.definitions.content import Content
from labkit.evening.definitions.design import Design, DesignError
from labkit.evening.definitions.pack import PROTOTYPE
from labkit.evening.definitions.setup import Setup, define, require_affordable
from labkit.evening.files.saves import SavedGame


class Editor:
    """Holds only designs that can be built and paid for. ``notify`` is told of forced changes."""

    def __init__(self, saved: SavedGame, content: Content, notify: Callable[[str], None]) -> None:
        self.setup, self.prototype = saved.setup, saved.prototype
        self.content, self._notify = content, notify
        self.done, self.undone = list(saved.history), list[Design]()

    def checked(self, design: Design) -> Setup:
        setup = self.setup.replace(design=define(design, self.content))
        require_affordable(setup)
        return setup

    def edit(self, design: Design) -> None:
        setup = self.checked(design)
        if setup.design != self.setup.design:
            self.done.append(self.setup.design)
            self.undone.clear()
            self.setup = setup

    def undo(self) -> None:
        self._step(self.done, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.done)

    def _step(self, source: list[Design], target: list[Design]) -> None:
        if source:
            setup = self.checked(source[-1])
            target.append(self.setup.design)
            source.pop()
            self.setup = setup
            self.follow_prototype()

    def follow_prototype(self) -> None:
        """Update each placed copy of the prototype, or take it out if it no longer fits."""
        for room, service in self.setup.definitions.items():
            if service.id == PROTOTYPE and self.prototype:
                try:
                    self.setup = self.checked(self.setup.design.redefine(room, self.prototype))
                except DesignError as error:
                    self.setup = self.checked(self.setup.design.clear(room))
                    self._notify(f"The prototype was taken out of room {room}. {error}")
