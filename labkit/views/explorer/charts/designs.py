"""Charts of a sweep's designs: a response curve, a heat map and the Pareto front."""

import math
from functools import partial
from typing import Any

import altair as alt
import polars as pl

from labkit.core.units import format_number
from labkit.experiments.parameters import Parameter
from labkit.experiments.sweeps.result import Swept
from labkit.views.explorer.charts.intervals import charted
from labkit.views.explorer.charts.runs import MAX_DOTS
from labkit.views.kit.chart import FAINT, FIT, GAIN, INK, LOSS, NEUTRAL, NUMBER, PAPER, Chart, pick
from labkit.views.kit.row_labels import LETTER_WIDTH, ROW, row_labels, row_step

KINDS = ["Could be best", "Clearly beaten"]
LABELS = {
    "clock": "utcFormat(datum.value * 60000, '%H:%M')",
    "cents": "format(datum.value / 100, ',.2f')",
}


def _cells(swept: Swept) -> list[dict[str, Any]]:
    """The designs that always ran."""
    levels, best = swept.totals.levels[swept.outcome], set(swept.could_be_best)
    drawn = partial(charted, swept.model.measure(swept.outcome))

    def show(value: float) -> str:
        return format_number(float(f"{drawn(value):.3g}"))

    return [
        {
            "id": str(design),
            "design": (title := swept.title(design)),
            "values": list(swept.saved.designs[design].values()),
            "kind": KINDS[title not in best],
            "shown": show(levels[design].sample.mean),
            "interval": levels[design].spread(show),
        }
        | {
            name: drawn(value) if math.isfinite(value) else None
            for name, value in zip(("mean", "low", "high"), levels[design].row, strict=True)
        }
        for design in sorted(swept.ranked["design"])
    ]


_TOOLTIP = ["design:N", alt.Tooltip("shown:N", title="mean"), "interval:N"]


def curve_chart(swept: Swept, titles: tuple[str, str], width: int) -> Chart:
    """The outcome against the one number that was varied. ``titles`` name those two."""
    rows = [each | {"x": each["values"][0]} for each in _cells(swept)]
    is_whole = all(isinstance(each["x"], int) for each in rows)
    scale = alt.Scale(zero=False, nice=False, padding=16)
    unit = swept.model.inputs.get(next(iter(swept.saved.plan.vary)), Parameter()).unit
    axis = alt.Axis(
        tickCount=max(3, width // 100),
        tickMinStep=int(is_whole),
        labelExpr=LABELS.get(unit, f"format(datum.value, '{NUMBER}')"),
    )
    base = alt.Chart({"values": rows}).encode(
        x=alt.X("x:Q", title=titles[1], scale=scale, axis=axis)
    )
    outcome = alt.Y("mean:Q", title=titles[0], scale=scale, axis=alt.Axis(format=NUMBER))
    kinds = alt.Color("kind:N", scale=alt.Scale(domain=KINDS, range=[GAIN, NEUTRAL]))
    chart: Chart = alt.layer(
        base.mark_line(color=NEUTRAL, strokeWidth=1.5, aria=False).encode(y=outcome),
        base.mark_area(color=GAIN, opacity=0.18, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_circle(size=150, opacity=1, cursor="pointer")
        .encode(y=outcome, color=kinds if swept.better else alt.value(GAIN), tooltip=_TOOLTIP)
        .add_params(pick()),
        width=width,
        height=300,
        autosize=FIT,
    )
    return chart


def heat_map(swept: Swept, titles: tuple[str, str, str], width: int) -> Chart:
    """``titles`` name the outcome, the parameter that runs across and the one that runs down."""
    vary, written = swept.saved.plan.vary, swept.model.written
    across, down = ([written(name, value) for value in vary[name]] for name in vary)
    cells = _cells(swept)
    least, most = (end(each["mean"] for each in cells) for end in (min, max))
    room = width * 0.8 / len(across) / (LETTER_WIDTH - 0.5)  # in letters
    fits = [all(len(each[part]) <= room for each in cells) for part in ("shown", "interval")]
    for each in cells:
        column, row = map(written, vary, each.pop("values"))
        lines = [each["shown"], each["interval"]][: fits[0] + all(fits)]
        is_dark = each["mean"] - least > 0.6 * (most - least)
        each |= {
            "x": column,
            "row": down.index(row),
            "lines": lines,
            "ink": PAPER if is_dark else INK,
        }
    x = alt.X(
        "x:O",
        sort=across,
        title=titles[1],
        scale=alt.Scale(domain=across),
        axis=alt.Axis(labelAngle=0, labelOverlap=True, labelLimit=0),
    )
    base = alt.Chart({"values": cells}).encode(x=x, y=ROW)
    shade = alt.Color(
        "mean:Q",
        scale=alt.Scale(range=["#eef5f9", GAIN], interpolate="rgb"),
        legend=alt.Legend(title=titles[0], format=NUMBER),
    )
    layers = [
        row_labels([f"{titles[2]} {each}" for each in down], width),
        base.mark_rect(cursor="pointer", stroke=PAPER)
        .encode(color=shade, tooltip=_TOOLTIP)
        .add_params(pick()),
        base.mark_text(fontSize=11, lineHeight=13, dy=-6 * all(fits), aria=False).encode(
            text="lines:N", fill=alt.Fill("ink:N", scale=None)
        ),
    ]
    if swept.better:
        best = base.transform_filter(alt.datum.kind == KINDS[0])
        layers.append(best.mark_rect(filled=False, stroke=LOSS, strokeWidth=3, aria=False))
    step = row_step([f"{titles[2]} {each}" for each in down], width, 38)
    chart: Chart = alt.layer(*layers, width=width, height=alt.Step(step), autosize=FIT)
    return chart


def front_chart(swept: Swept, titles: tuple[str, str], width: int) -> Chart:
    """Each design's outcome against its cost, with the Pareto front. ``titles`` name those axes."""
    designs = swept.designs.unique(
        ["outcome", "cost", "worst_off"], keep="first", maintain_order=True
    )
    shown = designs.sort("front", "fair_front", descending=True, maintain_order=True).head(MAX_DOTS)
    kinds = ["Best for its cost", "Kinder to the worst off", "Outdone"]
    dots = pl.DataFrame(
        {
            "id": str(row["design"]),
            "design": swept.flagged_title(row["design"], row["harmed"]),
            "cost": charted(swept.model.measure(swept.cost or ""), row["cost"]),
            "outcome": round(charted(swept.model.measure(swept.outcome), row["outcome"]), 4),
            "worst off": round(row["worst_off"], 1),
            "kind": kinds[0 if row["front"] else 1 if row["fair_front"] else 2],
        }
        for row in shown.reverse().iter_rows(named=True)
    )
    drawn = [kind for kind in kinds if kind in dots["kind"]]
    scale = alt.Scale(zero=False, nice=False, padding=16)
    base = alt.Chart(dots).encode(
        x=alt.X("cost:Q", title=titles[1], scale=scale).axis(
            tickCount=max(3, width // 120), tickMinStep=int((dots["cost"] % 1 == 0).all())
        ),
        y=alt.Y("outcome:Q", title=titles[0], scale=scale),
    )
    chart: Chart = alt.layer(
        base.transform_filter(alt.datum.kind == kinds[0]).mark_line(
            color=FAINT, interpolate="step-after", strokeWidth=1
        ),
        base.mark_point(size=130, filled=True, opacity=0.9, cursor="pointer")
        .encode(
            color=alt.Color("kind:N")
            .scale(domain=kinds, range=[GAIN, LOSS, NEUTRAL])
            .legend(values=drawn, columns=1 if width < 500 else 3, columnPadding=24),
            tooltip=["design:N", "outcome:Q", "cost:Q", "worst off:Q"],
        )
        .add_params(pick()),
    ).properties(width=width, height=340, autosize=FIT)
    return chart
