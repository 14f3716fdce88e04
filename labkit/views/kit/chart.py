"""One chart theme, and a place to show a chart that fits its width."""

from collections.abc import Callable

import altair as alt

from labkit.views.kit.chart_library import load_chart_library
from labkit.views.kit.controls import Box
from labkit.views.kit.host import Host
from labkit.views.kit.surface import Surface

INK, FAINT, RULE, PAPER = "#3d2f2a", "#75645a", "#eadcc6", "#fffaf0"
GAIN, LOSS, NEUTRAL = "#1b74a8", "#cf5a13", "#a3958a"  # blue and orange: safe for colour blindness
NUMBER = ",.12~g"  # for an axis; with fewer digits, 10 would read 1e+1
PICK, HIGHLIGHT = "pick", "highlight"
FIT = alt.AutoSizeParams(type="fit-x", contains="padding")

Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.ConcatChart | alt.VConcatChart


def pick() -> alt.Parameter:
    # Cleared before each click, so that picking the same thing again is still a change.
    return alt.selection_point(name=PICK, fields=["id"], toggle=False, clear="pointerdown")


def themed(
    chart: Chart, highlighted: dict[str, object] | None = None, background: str = "transparent"
) -> Chart:
    labels = {"labelColor": INK, "labelFontSize": 12, "titleColor": FAINT, "titleFontSize": 12}
    styled: Chart = chart.add_params(
        alt.param(name=HIGHLIGHT, value=highlighted or {"id": None})
    ).configure(
        background=background,
        font="system-ui, sans-serif",
        view={"stroke": None},
        axis={**labels, "gridColor": RULE, "domain": False, "ticks": False, "labelPadding": 6},
        legend={**labels, "orient": "bottom", "title": None},
        title={"color": INK, "subtitleColor": FAINT, "anchor": "start", "fontSize": 13},
    )
    return styled


class ChartSlot(Box):
    """Draws only while it is displayed, and reuses one widget, since each weighs a megabyte."""

    def __init__(self, host: Host, on_pick: Callable[[str], None] | None = None) -> None:
        self._gauge = Surface(lambda: host.call(self._draw))
        super().__init__("lab-chart", self._gauge)
        self._on_pick = on_pick
        self._widget: alt.JupyterChart | None = None
        self._make: Callable[[int], Chart] | None = None
        self._drawn_width: int | None = None
        self._highlighted: dict[str, object] = {"id": None}

    def show(self, make: Callable[[int], Chart]) -> None:
        """``make`` takes a width in pixels. A selection named ``PICK`` on ``id`` is reported."""
        self._make, self._drawn_width = make, None
        self._draw()

    def highlight(self, row: dict[str, object]) -> None:
        """Set the parameter ``HIGHLIGHT``. Redrawing instead would swallow a quick second click."""
        self._highlighted = row
        if self._widget and self._widget.params.has_trait(HIGHLIGHT):
            setattr(self._widget.params, HIGHLIGHT, row)

    def _draw(self) -> None:
        viewport = self._gauge.viewport
        if self._make is None or viewport is None or viewport.width == self._drawn_width:
            return
        self._drawn_width = viewport.width
        chart = themed(self._make(viewport.width), self._highlighted)
        if self._widget is None:
            load_chart_library()
            options = {"actions": False, "renderer": "svg"}
            self._widget = alt.JupyterChart(chart, embed_options=options)
            self._widget.observe(lambda change: self._insist(change.new.get(HIGHLIGHT)), "_params")
            self.children = [self._gauge, self._widget]
        else:
            self._widget.chart = chart
        if self._widget.selections.has_trait(PICK):  # a new object for every chart
            self._widget.selections.observe(lambda change: self._picked(change.new.value), PICK)

    def _insist(self, shown: dict[str, object] | None) -> None:
        """A chart that finishes loading goes back to the highlight that it was drawn with."""
        if (shown or {}).get("id") != self._highlighted["id"]:
            self.highlight(self._highlighted)

    def _picked(self, rows: list[dict[str, str]]) -> None:
        if rows and self._on_pick:
            self._on_pick(rows[0]["id"])
