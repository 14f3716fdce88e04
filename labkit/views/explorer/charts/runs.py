"""Charts of runs: over time, one dot each, and by individual."""

from collections.abc import Mapping

import altair as alt
import polars as pl

from labkit.core.units import format_number
from labkit.views.kit.chart import FAINT, FIT, GAIN, INK, LOSS, NEUTRAL, NUMBER, Chart, pick
from labkit.views.kit.row_labels import ROW, row_labels, row_step

MAX_DOTS, MAX_ROWS, MAX_STEPS = 1_000, 40, 400
HEIGHT = 260


def _finite(frame: pl.DataFrame) -> pl.DataFrame:
    floats = pl.col(pl.Float64)
    return frame.with_columns(pl.when(floats.is_finite()).then(floats))


def series_chart(series: pl.DataFrame, title: str, width: int) -> Chart:
    """Its columns are ``step``, ``changed``, and perhaps ``original``, ``low`` and ``high``."""
    frame = _finite(series.gather_every(series.height // MAX_STEPS + 1))
    arms = {"Original": NEUTRAL, "Changed": GAIN} if "original" in frame else {"Changed": GAIN}
    base = alt.Chart(frame).encode(
        x=alt.X("step:Q", title="Step", axis=alt.Axis(tickMinStep=1, tickCount=width // 90))
    )
    layers = [
        base.transform_calculate(arm=repr(arm))
        .mark_line(point=frame.height == 1)
        .encode(
            y=alt.Y(f"{arm.lower()}:Q", title=title, scale=alt.Scale(zero=False)),
            color=alt.Color(
                "arm:N",
                scale=alt.Scale(domain=[*arms], range=[*arms.values()]),
                legend=alt.Legend() if len(arms) > 1 else None,
            ),
        )
        for arm in arms
    ]
    if "low" in frame:
        band = base.mark_area(color=GAIN, opacity=0.2, aria=False)
        layers.insert(0, band.encode(y=alt.Y("low:Q", title=title), y2="high:Q"))
    chart: Chart = alt.layer(*layers, width=width, height=HEIGHT, autosize=FIT)
    return chart


def runs_chart(
    runs: pl.DataFrame,
    titles: tuple[str, str],
    width: int,
    *,
    has_diagonal: bool = False,
    axis_format: str = NUMBER,
) -> Chart:
    """A dot for each ``run``, at ``x`` and ``y``. The sign of ``gain`` gives its colour."""
    runs = runs.drop_nulls()
    if runs.height > MAX_DOTS:  # evenly through their order, so that both extremes stay
        last = runs.height - 1
        runs = runs.sort("x", "y")[[round(n * last / (MAX_DOTS - 1)) for n in range(MAX_DOTS)]]
    gain = pl.col("gain")
    side = pl.when(gain > 0).then(pl.lit(GAIN)).when(gain < 0).then(pl.lit(LOSS))
    dots = runs.with_columns(
        id=pl.col("run").cast(pl.String), colour=side.otherwise(pl.lit(NEUTRAL))
    )
    scale = alt.Scale(zero=False, nice=False, padding=14)
    axis = alt.Axis(tickCount=6, format=axis_format)
    x, y = (
        alt.X("x:Q", title=titles[0], scale=scale, axis=axis),
        alt.Y("y:Q", title=titles[1], scale=scale, axis=axis),
    )
    chart: Chart = (
        alt.Chart(dots)
        .mark_circle(size=70, opacity=0.5, cursor="pointer")
        .encode(x=x, y=y, color=alt.Color("colour:N", scale=None), tooltip=["run:Q"])
        .add_params(pick())
    )
    if has_diagonal and runs.height:
        both = [*runs["x"], *runs["y"]]
        ends = alt.Chart({"values": [{"x": each, "y": each} for each in (min(both), max(both))]})
        line = ends.mark_line(color=FAINT, strokeDash=[4, 3], strokeWidth=1, aria=False)
        chart = alt.layer(line.encode(x=x, y=y), chart)
    return chart.properties(width=width, height=HEIGHT, autosize=FIT)


def individuals_chart(
    people: pl.DataFrame,
    names: Mapping[str, str],
    unit: str,
    width: int,
    sides: tuple[str, str] = ("Loses", "Gains"),
) -> Chart:
    """How often each one gains or loses. Of many, those who lose most and gain most."""
    people = people.drop_nans("difference").sort(
        pl.col("gains") - pl.col("loses"), "difference", maintain_order=True
    )
    if people.height > MAX_ROWS:
        people = pl.concat([people.head(MAX_ROWS // 2), people.tail(MAX_ROWS // 2)])
    labels = [names.get(each, each) for each in people["id"]]
    rows = [
        {
            "row": row,
            "name": labels[row],
            "side": word,
            "share": sign * each[side],
            "how often": "{:.0%} ({:.0%} to {:.0%})".format(
                *(each[side + e] for e in ("", "_low", "_high"))
            ),
            "mean": _mean_change(each["difference"], unit),
        }
        for row, each in enumerate(people.iter_rows(named=True))
        for side, sign, word in zip(("loses", "gains"), (-1, 1), sides, strict=True)
    ]
    base = alt.Chart({"values": rows}).encode(y=ROW)
    percent = "format(abs(datum.value), '.0%')"
    axis = alt.Axis(orient="top", tickCount=5, labelExpr=percent, title="Share of runs")
    chart: Chart = alt.layer(
        row_labels(labels, width),
        base.mark_bar(height=13, cornerRadius=3).encode(
            x=alt.X("share:Q", scale=alt.Scale(domain=[-1, 1]), axis=axis),
            color=alt.Color("side:N", scale=alt.Scale(domain=list(sides), range=[LOSS, GAIN])),
            tooltip=["name:N", "side:N", "how often:N", "mean:N"],
        ),
        base.transform_filter(alt.datum.side == sides[1])
        .mark_text(align="left", dx=6, color=INK)
        .encode(x=alt.value("width"), text="mean:N"),
        width=width,
        height=alt.Step(row_step(labels, width, 19)),
        autosize=FIT,
    )
    return chart


def _mean_change(change: float, unit: str) -> str:
    return f"{format_number(float(f'{change:.2g}'), signed=True)} {unit}" if change else ""
