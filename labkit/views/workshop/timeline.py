"""What both inhabitants have been doing, as a chart."""

from copy import copy
from functools import partial
from itertools import cycle

import altair as alt
import ipywidgets as widgets
import polars as pl

from labkit.views.kit.chart import FIT, Chart, ChartSlot
from labkit.views.kit.controls import Box, box, html, tag
from labkit.views.kit.host import Host
from labkit.workshop.realtime import RealtimeWorkshop
from labkit.workshop.rules.state import World

REDRAW_SECONDS = 10  # drawing a chart makes the room drop a few frames
WINDOWS = {"10 minutes": 10, "Hour": 60, "8 hours": 480}

_PIP = {
    "sleeping": "#c5d3cf",
    "waking": "#e7d27c",
    "wandering": "#6fc290",
    "investigating": "#12794a",
    "bored": "#9aa69a",
    "alert": "#cf5a13",
    "playful": "#d77fb4",
    "hiding": "#3d2f2a",
}
_WORK, _LEISURE = ("#1b74a8", "#12405e", "#6fb1d6"), ("#e3c9a0", "#e0a030", "#a8785a", "#b9a3d0")


def timeline_chart(spans: pl.DataFrame, world: World, minutes: int, width: int) -> Chart:
    character, now = world.content.tinkerer, world.now / 1000
    work, leisure = cycle(_WORK), cycle(_LEISURE)
    colours = {n: next(work if each.works else leisure) for n, each in character.states.items()}
    names = {"tinkerer": character.name, "familiar": world.pip.name or world.content.familiar.name}
    recent = spans.filter(pl.col("end") > now - 60 * minutes).with_columns(
        pl.col("who").replace(names),
        ((pl.col("start", "end") - now) / 60).clip(-minutes),
        seconds=(pl.col("end") - pl.col("start")).round(),
    )
    colours |= _PIP
    chart: Chart = (
        alt.Chart(recent)
        .mark_bar(height=22)
        .encode(
            x=alt.X("start:Q", title="Minutes ago")
            .scale(domain=[-minutes, 0], nice=False)
            .axis(labelExpr="abs(datum.value)", tickCount=6),
            x2="end:Q",
            y=alt.Y("who:N", title=None).scale(domain=list(names.values())),
            color=alt.Color("state:N")
            .scale(domain=list(colours), range=list(colours.values()))
            .legend(columns=max(2, width // 135)),
            tooltip=["who:N", "state:N", "seconds:Q"],
        )
        .properties(width=width, height=60, autosize=FIT)
    )
    return chart


class Timeline(Box):
    def __init__(self, host: Host, shop: RealtimeWorkshop) -> None:
        self._host, self._shop, self._chart = host, shop, ChartSlot(host)
        self._drawn_at = 0.0
        self._drawn_now: int | None = None
        self._window = widgets.Dropdown(description="The last", options=WINDOWS)
        self._window.observe(lambda _event: host.call(lambda: self._draw(shop.world)), "value")
        heading = html("lab-grow", tag("h3", "Who did what"))
        super().__init__("lab-card", box("lab-row", heading, self._window), self._chart)

    def show(self, world: World) -> None:
        """Redraw the chart at once after a jump in time, and otherwise only at intervals."""
        if world.now == self._drawn_now:
            return
        waited = self._host.now() - self._drawn_at
        has_leapt = self._drawn_now is None or abs(world.now - self._drawn_now) > 600_000
        if has_leapt or waited >= REDRAW_SECONDS * (1 if world.views else 3):
            self._draw(world)

    def _draw(self, world: World) -> None:
        self._drawn_at, self._drawn_now = self._host.now(), world.now
        spans = self._shop.timeline
        self._chart.show(partial(timeline_chart, spans, copy(world), self._window.value))
