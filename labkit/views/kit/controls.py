"""The few building blocks of every screen, and the one stylesheet."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape

import ipywidgets as widgets
import traitlets

from labkit.core.printable import printable
from labkit.core.shipped import shipped


@cache
def styles() -> str:
    sheets = sorted((shipped("widgets") / "styles").glob("*.css"))
    return "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def stylesheet() -> widgets.HTML:
    """Styles travel inside the tree, because a served view sits in a shadow DOM."""
    return widgets.HTML(f"<style>{styles()}</style>", layout={"display": "none"})


def plain_page(title: str, markup: str) -> str:
    """A page in the lab's look with no script, and nothing to fetch."""
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'{tag("title", title)}<style>{styles()}</style><body class="lab lab-served lab-report">'
        f"{wrap('main', [markup], 'lab-text')}</body></html>"
    )


def classed(widget: widgets.DOMWidget, classes: str) -> widgets.DOMWidget:
    for name in classes.split():
        widget.add_class(name)
    return widget


class _Classed(widgets.DOMWidget):  # type: ignore[misc]
    """Styled by its classes alone. A layout and a style would each be one more widget to load."""

    layout = traitlets.Any(None).tag(sync=True)
    style = traitlets.Any(None).tag(sync=True)

    def __init__(self, classes: str, **traits: object) -> None:
        super().__init__(_dom_classes=list(dict.fromkeys(classes.split())), **traits)


class Box(_Classed, widgets.Box):  # type: ignore[misc]
    """The base of every part of a screen: some children, and the CSS classes that lay them out."""

    def __init__(self, classes: str, *children: widgets.Widget) -> None:
        super().__init__(classes, children=children)


class _Html(_Classed, widgets.HTML):  # type: ignore[misc]
    pass


class _Button(_Classed, widgets.Button):  # type: ignore[misc]
    pass


def box(classes: str, *children: widgets.Widget) -> widgets.Box:
    return Box(classes, *children)


def html(classes: str = "", value: str = "") -> widgets.HTML:
    return _Html(f"lab-text {classes}", value=value)


def button(
    label: str, on_click: Callable[[], None], classes: str = "", tip: str = ""
) -> widgets.Button:
    """A double click acts once, unless the button has the class ``lab-repeats``."""
    made = _Button(classes, description=label, tooltip=tip)
    made.on_click(lambda _button: on_click())
    return made


def tag(name: str, text: str, classes: str = "") -> str:
    """An element that holds text, which stays text whatever a user put in it."""
    return wrap(name, [escape(printable(text))], classes)


def paragraph(text: str) -> str:
    """A browser would end a line between the sign and the symbol of -€5, which then reads as €5."""
    kept = re.sub(
        r"-[^\w\s&]\d[\d,.]*", r"<span class=lab-whole>\g<0></span>", escape(printable(text))
    )
    return wrap("p", [kept])


def wrap(name: str, markup: Iterable[str], classes: str = "") -> str:
    """An element around markup that is already safe."""
    # JupyterLab typesets mathematics in HTML widgets, and would take "$4 or $5" for a formula.
    return f'<{name} class="mathjax_ignore {classes}">{"".join(markup)}</{name}>'


def headline(kicker: str, answer: str, note: str = "", classes: str = "") -> str:
    """What was asked, the answer as a sentence, and what to bear in mind."""
    lead = tag("p", kicker, "lab-kicker") + tag("h2", answer, classes)
    return lead + (tag("p", note, "lab-faint") if note else "")


def flag(harm: object) -> str:
    """The CSS class that marks an answer as reporting harm, or an empty string."""
    return " lab-harm" if harm else ""


def set_class(widget: widgets.DOMWidget, name: str, *, on: bool) -> None:
    (widget.add_class if on else widget.remove_class)(name)


def reveal(widget: widgets.DOMWidget, *, shown: bool) -> None:
    assert not hasattr(widget, "_esm"), "An anywidget ignores a new class, so put it in a box."
    set_class(widget, "lab-hidden", on=not shown)


def offer(dropdown: widgets.Dropdown, options: Sequence[tuple[str, object]], value: object) -> None:
    """Set a dropdown's choices, only if they differ, and its value, or else the first choice."""
    if not any(value == each for _, each in options):
        value = options[0][1] if options else None
    with dropdown.hold_sync():
        if list(dropdown.options) != list(options):
            dropdown.options = options
        dropdown.value = value


def close_tree(widget: widgets.Widget) -> None:
    """Free a widget with everything inside it."""
    for child in getattr(widget, "children", ()):
        close_tree(child)
    for part in (getattr(widget, "layout", None), getattr(widget, "style", None), widget):
        if isinstance(part, widgets.Widget):
            part.close()


class Confirming(Box):
    """A button that asks again. Going back comes first, where a double click would land."""

    def __init__(self, label: str, confirmation: str, on_confirm: Callable[[], None]) -> None:
        def confirm() -> None:
            if self._is_asking:  # or the question was withdrawn while the click was on its way
                self.ask(asking=False)
                on_confirm()

        self.button = button(label, lambda: self.ask(asking=True))
        self._answers = [
            button("Cancel", lambda: self.ask(asking=False), "lab-cancel"),
            button(confirmation, confirm, "lab-primary"),
        ]
        super().__init__("lab-row lab-flow", self.button, *self._answers)
        self.ask(asking=False)

    def ask(self, *, asking: bool) -> None:
        self._is_asking = asking
        reveal(self.button, shown=not asking)
        for answer in self._answers:
            reveal(answer, shown=asking)


def section(title: str, *children: widgets.Widget, note: str = "") -> widgets.Box:
    heading = tag("h3", title) + (tag("p", note, "lab-faint") if note else "")
    return box("lab-card", html(value=heading), *children)


def meter(share: float) -> str:
    return wrap("div", [f'<i style="width:{share:.1%}"></i>'], "lab-strip lab-meter")
