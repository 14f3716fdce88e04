"""Two finished evenings side by side: the answer, then the charts, then the table."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from labkit.evening.comparison import Comparison, runs_of
from labkit.evening.report import summary
from labkit.evening.report.why import explain
from labkit.evening.rules.measures import caveats
from labkit.evening.rules.run import Run
from labkit.views.evening import charts, story
from labkit.views.evening.inspector import neighbours
from labkit.views.kit.chart import ChartSlot
from labkit.views.kit.controls import (
    Box,
    box,
    close_tree,
    flag,
    headline,
    html,
    offer,
    section,
    stylesheet,
    tag,
    wrap,
)
from labkit.views.kit.host import Host


def most_affected(before: Run, after: Run) -> str:
    """Whoever loses their dinner, or else loses most time, or else gains most."""
    gains, hungry = summary.gains(before, after), set(summary.lost_dinners(before, after))
    return min(gains, key=lambda who: (who not in hungry, gains[who] >= 0, -abs(gains[who])))


class Report(Box):
    def __init__(
        self, host: Host, on_pick: Callable[[str], None], *toolbar: widgets.Widget
    ) -> None:
        self._shown: tuple[Run, Run, tuple[str, str]] | None = None
        self._picked: str | None = None
        self._answer, self._card, self._diaries = html(), html(), html()
        self._why = html("lab-why")
        self._table, self._notes = html("lab-table"), html("lab-note")
        self.residents = ChartSlot(host, on_pick)
        self.timelines, self.measures = ChartSlot(host), ChartSlot(host)
        self._who = widgets.Dropdown(description="Neighbour")
        self._quiet = False
        self._who.observe(lambda change: None if self._quiet else on_pick(change.new), "value")
        hint = "Pick anybody. Beyond a dashed line, they get their evening."
        everybody = section("Who gains, who loses", self.residents, note=hint)
        person = box("lab-card", self._who, self._card, self.timelines, self._why, self._diaries)
        measures = section("Each measure apart", self.measures)
        super().__init__(
            "lab-stack",
            self._answer,
            *toolbar,
            box("lab-columns", everybody, person),
            box("lab-columns", measures, box("lab-card", self._table, self._notes)),
        )

    def show(
        self,
        before: Run,
        after: Run,
        picked: str,
        arms: tuple[str, str] = summary.ARMS,
        title: str = "",
    ) -> None:
        is_new = self._shown != (before, after, arms)
        if is_new:
            self._shown = (before, after, arms)
            first, *others = caveats(after.setup.scenario)
            look = "lab-answer" + flag(summary.lost_dinners(before, after))
            answer = summary.answer(before, after)
            self._answer.value = headline(title or after.setup.title, answer, first, look)
            self._table.value = summary.measures_table(before, after, arms).as_html()
            self._notes.value = "".join(tag("p", note) for note in others)
            self.residents.show(partial(charts.residents_chart, before, after))
            self.measures.show(partial(charts.measures_chart, before, after, arms))
        if is_new or picked != self._picked:
            self._picked, self._quiet = picked, True
            offer(self._who, neighbours(after.setup.roster), picked)
            self._quiet = False
            self._card.value = story.card(after, picked)
            self._why.value = tag("h3", "Why?") + explain(before, after, picked)._repr_html_()
            diaries = (
                wrap("div", [tag("h4", arm), story.diary(run, picked)])
                for arm, run in zip(arms, (before, after), strict=True)
            )
            self._diaries.value = wrap("div", diaries, "lab-diaries")
            rows = charts.resident_rows(before, after)
            self.residents.highlight(next(row for row in rows if row["id"] == picked))
            self.timelines.show(partial(charts.timelines_chart, before, after, arms, picked))


class ReportCard(Box):
    """A report by itself, for a notebook."""

    def __init__(self, host: Host, result: Comparison, resident: str | None) -> None:
        before, after = runs_of(result)
        picked = after.setup.roster.find(resident).id if resident else most_affected(before, after)
        report = Report(host, lambda who: host.call(lambda: report.show(before, after, who)))
        report.show(before, after, picked)
        super().__init__("lab", stylesheet(), box("lab-page", report))
        self._title = result.answer
        host.on_close(lambda: close_tree(self))

    def __repr__(self) -> str:
        return self._title
