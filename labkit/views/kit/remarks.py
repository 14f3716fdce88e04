"""A place for messages beside a control."""

from collections.abc import Callable

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.views.kit.controls import classed, reveal, tag
from labkit.views.kit.transfer import Action


class Remarks(widgets.HTML):  # type: ignore[misc]
    """What came of an action, shown beside its control."""

    def __init__(self) -> None:
        super().__init__()
        classed(self, "lab-text lab-remarks")
        self.say()

    def say(self, *lines: str, classes: str = "lab-faint") -> None:
        paragraphs = "".join(tag("p", line, classes) for line in lines)
        self.value = f'<div role="status">{paragraphs}</div>'
        reveal(self, shown=bool(lines))

    def catching(self, work: Callable[[], object], *, afresh: bool = True) -> Callable[[], None]:
        """Wrap work so that its refusal is shown here."""

        def attempt() -> None:
            if afresh:
                self.say()
            try:
                work()
            except LabError as error:
                self.say(*str(error).splitlines(), classes="lab-warning")

        return attempt

    def within(self, action: Action) -> Action:
        """Wrap an action so that its errors are shown here."""
        return lambda work: action(self.catching(work))
