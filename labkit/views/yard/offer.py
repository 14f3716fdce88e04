"""The yard's standard control: some dropdowns, a note of the cost, and a button."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from labkit.core.errors import LabError
from labkit.tools.definitions.kinds import Exchange, Modifier
from labkit.tools.rules import smithy
from labkit.tools.rules.hints import Move
from labkit.tools.rules.state import Tool, YardState
from labkit.views.kit.controls import Box, box, button, html, offer, reveal, tag
from labkit.views.yard.play import Play

# A function that lists a dropdown's options, given the values of the dropdowns before it.
Choices = Callable[..., Sequence[tuple[str, Any]]]


class Offer(Box):
    """A dropdown with no options is hidden. If it is the first one, the whole offer is hidden."""

    def __init__(
        self,
        play: Play,
        choices: Mapping[str, Choices],
        verb: str,
        act: Callable[..., object],
        about: Callable[..., str] = lambda *_values: "",
        move: Move | None = None,
    ) -> None:
        self._play, self._move = play, move
        self._choices, self._about, self._note = choices, about, html("lab-note")
        self._lists = [play.dropdown(label, lambda _value: None) for label in choices]
        self._go = button(verb, play.action(lambda: act(*(each.value for each in self._lists))))
        super().__init__(
            "lab-group", box("lab-row lab-flow lab-offer", *self._lists, self._go), self._note
        )

    def refresh(self, *, afresh: bool = False) -> None:
        """``afresh`` goes back to the first of each list."""
        values: list[object] = []
        wanted = [None if afresh else each.value for each in self._lists]
        if self._play.point(self._go, self._move) and (hint := self._play.shown):
            wanted = [*hint.choices, *[None] * len(wanted)]
        for choices, dropdown, value in zip(
            self._choices.values(), self._lists, wanted, strict=False
        ):
            offer(dropdown, options := choices(*values), value)
            reveal(dropdown, shown=bool(options))
            if not values:
                reveal(self, shown=bool(options))
                if not options:
                    return
            values.append(dropdown.value)
        try:
            self._note.value = self._about(*values)
        except LabError as error:
            # Nothing has been refused yet, so this is not shown as a warning.
            self._note.value = tag("p", str(error))


def named(table: Mapping[str, Any], keys: Iterable[str] | None = None) -> list[tuple[str, str]]:
    return [(table[key].name, key) for key in (table if keys is None else keys)]


def effect_of(modifier: Modifier | None) -> str:
    """Describe a modifier as text, such as "power × 1.25, wear × 0.7"."""
    if modifier is None:
        return ""
    times = ", ".join(f"{stat} × {factor:g}" for stat, factor in modifier.times.items())
    return times + (f" (when: {modifier.when.replace('_', ' ')})" if modifier.when else "")


def wanting(needs: Sequence[str]) -> str:
    return tag("p", f"Needs {'; '.join(needs)}.") if needs else ""


def terms(yard: YardState, job: Exchange, gives: str, subject: Tool | None = None) -> str:
    takes = yard.content.listed(job.takes) or "only time"
    return tag("p", f"{gives} Takes {takes}.") + wanting(smithy.lacks(yard, job, subject))
