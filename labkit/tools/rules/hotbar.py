"""Which tools are at hand, and the keys and gamepad buttons that reach them."""

from string import ascii_lowercase, digits

from labkit.core.arguments import one_of
from labkit.core.errors import LabError, quote, suggest
from labkit.tools.rules.state import HOTBAR_SLOTS, Tool, YardState

PAD = "Pad "
KEYS = [*digits, *ascii_lowercase, " ", "Enter", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
BUTTONS = [f"{PAD}{n}" for n in range(16)]
USUAL_KEYS = {
    **{str(n): f"slot {n}" for n in range(1, HOTBAR_SLOTS + 1)},
    " ": "use",
    "s": "take the suggestion",
    "m": "switch mode",
    "t": "next slot",
    "ArrowRight": "next task",
    "ArrowLeft": "previous task",
    "Pad 0": "use",
    "Pad 3": "take the suggestion",
    "Pad 2": "switch mode",
    "Pad 5": "next slot",
    "Pad 15": "next task",
    "Pad 14": "previous task",
}
COMMANDS = list(dict.fromkeys(USUAL_KEYS.values()))


def held(yard: YardState) -> Tool | None:
    return yard.tools.get(yard.hotbar[yard.slot] or "")


def hold(yard: YardState, tool: Tool, slot: int | None = None) -> None:
    """Take a tool in hand. From storage it goes to ``slot``, a free slot, or the current one."""
    hotbar = yard.hotbar
    was_in = hotbar.index(tool.id) if tool.id in hotbar else None
    if slot is None:
        slot = was_in if was_in is not None else hotbar.index(None) if None in hotbar else yard.slot
    if was_in is not None:
        hotbar[was_in] = hotbar[slot]
    hotbar[slot], yard.slot = tool.id, slot


def switch_mode(yard: YardState, tool: Tool, mode: str | None) -> None:
    modes = list(yard.kind_of(tool).modes)
    if mode is not None and mode not in modes:
        raise LabError(
            f"{yard.name_of(tool)} has no mode {quote(mode)}. {suggest(str(mode), modes)}"
        )
    tool.mode = mode or modes[(modes.index(tool.mode) + 1) % len(modes)]


def name_of_key(key: str) -> str:
    return "Space" if key == " " else key.upper() if len(key) == 1 else key.removeprefix("Arrow")


def rebind(yard: YardState, command: str, key: str) -> None:
    """Bind a key or button to a command. If another command has it, the two swap bindings."""
    one_of(COMMANDS, command, "command")
    key = next((each for each in KEYS if name_of_key(each) == key), key)
    if key not in KEYS + BUTTONS:
        raise LabError(f"{quote(key)} cannot be bound. Use a letter, a digit, an arrow or 'Pad 0'.")
    device = BUTTONS if key in BUTTONS else KEYS
    old = next((each for each in device if yard.keys.get(each) == command), None)
    yard.keys.pop(old or "", None)
    if old and key in yard.keys:
        yard.keys[old] = yard.keys[key]
    elif key != old and key in yard.keys:
        yard.news.append(f"{name_of_key(key)} no longer does this: {yard.keys[key]}.")
    yard.keys[key] = command
