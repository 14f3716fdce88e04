"""The Keys tab."""

from labkit.core.table import Table
from labkit.tools.rules import hotbar
from labkit.views.yard.offer import Choices, Offer
from labkit.views.yard.play import Play


def keys(play: Play) -> list[Offer]:
    def bound(*_values: str) -> str:
        def on(device: list[str], command: str) -> str:
            return next(
                (hotbar.name_of_key(k) for k in device if play.state.keys.get(k) == command), ""
            )

        rows = [
            (c.capitalize(), on(hotbar.KEYS, c), on(hotbar.BUTTONS, c)) for c in hotbar.COMMANDS
        ]
        return Table(("With the yard in focus", "Key", "Gamepad"), rows).as_html()

    choices: dict[str, Choices] = {
        "Command": lambda: [(each.capitalize(), each) for each in hotbar.COMMANDS],
        "Key": lambda _command: [
            (hotbar.name_of_key(key), key) for key in hotbar.KEYS + hotbar.BUTTONS
        ],
    }
    return [Offer(play, choices, "Bind", play.yard.rebind, bound)]
