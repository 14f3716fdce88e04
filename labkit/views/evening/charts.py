"""Altair charts of two finished evenings."""

from collections import Counter
from functools import partial
from typing import Any

import altair as alt
import polars as pl

from labkit.core.units import clock
from labkit.evening.definitions.hours import END, START
from labkit.evening.report.wording import describe_activity
from labkit.evening.rules.measures import MEASURES, show
from labkit.evening.rules.outcomes import timeline
from labkit.evening.rules.run import Run
from labkit.views.evening.story import ACTIVITY_STYLES
from labkit.views.kit.chart import FAINT, FIT, GAIN, HIGHLIGHT, INK, LOSS, NEUTRAL, Chart, pick
from labkit.views.kit.row_labels import ROW, row_labels, row_step

MAX_ROWS = 40
_HIGHLIGHT = "#fbe3b0"
_TREND = alt.Color(
    "trend:N",
    scale=alt.Scale(domain=["Gains", "Loses", "No change"], range=[GAIN, LOSS, NEUTRAL]),
    legend=alt.Legend(symbolType="circle", symbolOpacity=1, symbolStrokeWidth=0),
)


def resident_rows(before: Run, after: Run) -> list[dict[str, Any]]:
    """What the residents' chart plots. Any one of them can be its highlight."""
    rows = []
    for old, new in zip(before.outcomes, after.outcomes, strict=True):
        gain = new.courtyard_minutes - old.courtyard_minutes
        rows.append(
            {
                "id": new.id,
                "name": after.setup.roster.labels[new.id],
                "before": old.courtyard_minutes,
                "after": new.courtyard_minutes,
                "gain": gain,
                "change": f"{gain:+}" if gain else "",
                "trend": "Gains" if gain > 0 else "Loses" if gain < 0 else "No change",
            }
        )
    return rows


def residents_chart(before: Run, after: Run, width: int) -> Chart:
    """Each resident's courtyard minutes, before and after. A click selects one."""
    rows = resident_rows(before, after)
    gathering = after.setup.scenario.courtyard
    longest = gathering.close - gathering.open
    minutes = alt.Scale(domain=[-longest * 0.04, longest * 1.04], nice=False)
    draw = partial(_row_each, width=width) if len(rows) <= MAX_ROWS else _crowd
    chart: Chart = draw(rows, minutes, gathering.goal_minutes).properties(width=width, autosize=FIT)
    return chart


def _row_each(rows: list[dict[str, Any]], minutes: alt.Scale, goal: int, width: int) -> Chart:
    rows = sorted(rows, key=lambda row: row["gain"])
    names = [row["name"] for row in rows]
    base = alt.Chart(pl.DataFrame(rows).with_row_index("row")).encode(y=ROW)
    axis = alt.Axis(orient="top", tickCount=6, title="Courtyard minutes: ○ before, ● after")
    before, after = alt.X("before:Q", scale=minutes, axis=axis), alt.X("after:Q")
    band = base.mark_rect(color=_HIGHLIGHT).transform_filter(f"datum.id === {HIGHLIGHT}.id")
    target = base.mark_rect(opacity=0.001, cursor="pointer").encode(
        tooltip=["name:N", "before:Q", "after:Q"]
    )
    chart: Chart = alt.layer(
        band,
        row_labels(names, width, [row["id"] for row in rows]),
        _goal_line(goal).encode(x="goal:Q"),
        base.mark_rule(strokeWidth=3, opacity=0.55).encode(x=before, x2="after:Q", color=_TREND),
        base.mark_point(size=60, fill="white", stroke=FAINT, opacity=1).encode(x=before),
        base.mark_circle(size=110, opacity=1).encode(x=after, color=_TREND),
        base.mark_text(align="left", dx=4, fontWeight=600).encode(
            x=alt.value("width"), text="change:N", color=_TREND
        ),
        target.add_params(pick()),
    ).properties(height=alt.Step(row_step(names, width, 21)))
    return chart


def _crowd(rows: list[dict[str, Any]], minutes: alt.Scale, goal: int) -> Chart:
    """Too many for a row each: one dot for all who share the same before and after."""
    shares = Counter((row["before"], row["after"]) for row in rows)
    dots: dict[tuple[int, int], dict[str, Any]] = {}
    for row in rows:
        key = (row["before"], row["after"])
        dots.setdefault(key, row | {"people": shares[key]})
    commonest = sorted(dots.values(), key=lambda dot: -dot["people"])[:5000]
    base = alt.Chart(pl.DataFrame(commonest)).encode(
        x=alt.X("before:Q", scale=minutes, title="Courtyard minutes before"),
        y=alt.Y("after:Q", scale=minutes, title="Courtyard minutes after"),
    )
    people = alt.Size("people:Q", scale=alt.Scale(range=[50, 700], zero=False)).legend(
        tickCount=3, title="People", format="d"
    )
    tooltip = ["people:Q", alt.Tooltip("name:N", title="among them"), "before:Q", "after:Q"]
    chosen = (
        alt.Chart(pl.DataFrame({"one": [1]}))
        .transform_filter(f"{HIGHLIGHT}.id")
        .transform_calculate(
            before=f"{HIGHLIGHT}.before", after=f"{HIGHLIGHT}.after", name=f"{HIGHLIGHT}.name"
        )
        .encode(x="before:Q", y="after:Q")
    )
    chart: Chart = alt.layer(
        _goal_line(goal).encode(x="goal:Q"),
        _goal_line(goal).encode(y="goal:Q"),
        base.mark_circle(opacity=0.75, cursor="pointer")
        .encode(size=people, color=_TREND, tooltip=tooltip)
        .add_params(pick()),
        chosen.mark_point(size=260, color=INK),
        chosen.mark_text(dy=-18, fontWeight=600, color=INK).encode(text="name:N"),
    ).properties(height=380)
    return chart


def _goal_line(goal: int) -> alt.Chart:
    chart = alt.Chart(pl.DataFrame({"goal": [goal]}))
    line: alt.Chart = chart.mark_rule(strokeDash=[4, 4], color=FAINT)
    return line


def timelines_chart(
    before: Run, after: Run, arms: tuple[str, str], picked: str, width: int
) -> Chart:
    """One resident's two evenings, with the gathering shaded behind them."""
    rows = [
        {
            "arm": arm,
            "start": span.start,
            "end": span.end,
            "activity": ACTIVITY_STYLES[span.activity][0],
            "what": describe_activity(span.activity, span.place.name),
            "when": f"{clock(span.start)}–{clock(span.end)}",
        }
        for arm, run in zip(arms, (before, after), strict=True)
        for span in timeline(run.evening, run.person(picked))
    ]
    styles = dict(s for s in ACTIVITY_STYLES.values() if any(r["activity"] == s[0] for r in rows))
    hours = alt.Axis(values=list(range(START, END + 1, 60)), labelExpr="datum.value / 60 + ':00'")
    time = alt.X(
        "start:Q", scale=alt.Scale(domain=[START, END], nice=False), axis=hours, title=None
    )
    colour = alt.Color("activity:N").scale(domain=list(styles), range=list(styles.values()))
    gathering = after.setup.scenario.courtyard
    window = alt.Chart(pl.DataFrame({"start": [gathering.open], "end": [gathering.close]}))
    chart: Chart = alt.layer(
        window.mark_rect(color=_HIGHLIGHT).encode(x=time, x2="end:Q"),
        alt.Chart(pl.DataFrame(rows))
        .mark_bar(height=24)
        .encode(
            x=time,
            x2="end:Q",
            y=alt.Y("arm:N", sort=list(arms), title=None),
            color=colour.legend(columns=max(2, (width - 70) // 90)),
            tooltip=["when:N", "what:N"],
        ),
    ).properties(width=width, height=alt.Step(38), autosize=FIT)
    return chart


def measures_chart(before: Run, after: Run, arms: tuple[str, str], width: int) -> Chart:
    """Each measure on a scale of its own: they do not add up to one score."""
    currency = after.setup.scenario.currency
    rows = []
    for name, measure in MEASURES.items():
        old, new = getattr(before.totals, name), getattr(after.totals, name)
        better = measure.sign * (new - old) > 0
        verdict = "No change" if new == old else "Better" if better else "Worse"
        rows += [
            {
                "measure": measure.label,
                "meaning": measure.help,
                "arm": arm,
                "share": value / (max(abs(old), abs(new)) or 1),
                "end": max(0, value) / (max(abs(old), abs(new)) or 1),
                "shown": show(measure, currency, value),
                "verdict": word,
            }
            for arm, value, word in zip(arms, (old, new), ("No change", verdict), strict=True)
        ]
    columns = 3 if width > 720 else 2 if width > 480 else 1
    colours = alt.Scale(domain=["Better", "Worse", "No change"], range=[GAIN, LOSS, NEUTRAL])
    base = alt.Chart().encode(y=alt.Y("arm:N", sort=list(arms), title=None))
    bars = base.mark_bar(height=13, cornerRadius=3).encode(
        x=alt.X("share:Q", axis=None, scale=alt.Scale(domainMax=1.6, nice=False)),
        color=alt.Color("verdict:N", scale=colours).legend(values=["Better", "Worse"]),
        tooltip=["measure:N", "meaning:N", "shown:N"],
    )
    figures = base.mark_text(align="left", dx=5, color=INK).encode(x="end:Q", text="shown:N")
    header = alt.Header(labelAnchor="start", labelFontSize=13, labelFontWeight=600, labelColor=INK)
    chart: Chart = (
        alt.layer(bars, figures, data=pl.DataFrame(rows))
        .properties(width=(width - 80) // columns - 24, height=alt.Step(19))
        .facet(
            alt.Facet(
                "measure:N",
                sort=[each.label for each in MEASURES.values()],
                header=header,
                title=None,
            ),
            columns=columns,
            spacing=14,
        )
        .resolve_scale(x="independent")
    )
    return chart
