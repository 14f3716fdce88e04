"""Charts of experiments, for any model. Each is aggregated first, however many rows it has."""

from collections.abc import Mapping

import altair as alt
import polars as pl

from labkit.experiments.paired import Matched
from labkit.experiments.sweeps.result import Swept
from labkit.views.kit.chart import FAINT, FIT, GAIN, INK, LOSS, NEUTRAL, Chart, pick

MAX_DOTS, MAX_ROWS = 1_000, 40


def individuals_chart(result: Matched, labels: Mapping[str, str], unit: str, width: int) -> Chart:
    """How often each one gains or loses. Of many, those who lose most and gain most."""
    people = result.individuals.sort("difference", maintain_order=True).with_row_index("order")
    if people.height > MAX_ROWS:
        people = pl.concat([people.head(MAX_ROWS // 2), people.tail(MAX_ROWS // 2)])
    rows = [
        {
            "name": labels.get(row["id"], row["id"]),
            "order": row["order"],
            "side": side.capitalize(),
            "share": sign * row[side],
            "how often": f"{row[side]:.0%} ({row[f'{side}_low']:.0%} to {row[f'{side}_high']:.0%})",
            "mean": f"{round(row['difference']):+} {unit}" if round(row["difference"]) else "",
        }
        for row in people.iter_rows(named=True)
        for side, sign in (("loses", -1), ("gains", 1))
    ]
    order = alt.EncodingSortField("order", op="min")
    base = alt.Chart(pl.DataFrame(rows)).encode(
        y=alt.Y("name:N", sort=order, title=None).axis(labelLimit=110)
    )
    axis = alt.Axis(
        orient="top",
        tickCount=5,
        labelExpr="format(abs(datum.value), '.0%')",
        title="Share of runs",
    )
    chart: Chart = alt.layer(
        base.mark_bar(height=13, cornerRadius=3).encode(
            x=alt.X("share:Q", scale=alt.Scale(domain=[-1, 1]), axis=axis),
            color=alt.Color("side:N").scale(domain=["Loses", "Gains"], range=[LOSS, GAIN]),
            tooltip=["name:N", "side:N", "how often:N", "mean:N"],
        ),
        base.transform_filter(alt.datum.side == "Gains")
        .mark_text(align="left", dx=6, color=INK)
        .encode(x=alt.value("width"), text="mean:N"),
    ).properties(width=width, height=alt.Step(19), autosize=FIT)
    return chart


def spread_chart(
    result: Matched, across: tuple[str, str], up: tuple[str, str], width: int
) -> Chart:
    """A dot for each run, at its differences in two measures, each given as (name, title)."""
    runs = result.runs.group_by("run", maintain_order=True).agg(
        x=pl.col(across[0]).diff().last(), y=pl.col(up[0]).diff().last()
    )
    if runs.height > MAX_DOTS:  # evenly through their order, so that both extremes stay
        last = runs.height - 1
        runs = runs.sort("x", "y")[[round(n * last / (MAX_DOTS - 1)) for n in range(MAX_DOTS)]]
    side = pl.when(pl.col("x") > 0).then(pl.lit(GAIN)).when(pl.col("x") < 0).then(pl.lit(LOSS))
    dots = runs.with_columns(
        id=pl.col("run").cast(pl.String), colour=side.otherwise(pl.lit(NEUTRAL))
    )
    padded = alt.Scale(zero=False, padding=14)
    chart: Chart = (
        alt.Chart(dots)
        .mark_circle(size=70, opacity=0.45, cursor="pointer")
        .encode(
            x=alt.X("x:Q", title=across[1], scale=padded).axis(
                tickMinStep=1, tickCount=8, format="+,~f"
            ),
            y=alt.Y("y:Q", title=up[1], scale=padded).axis(format="+,~f"),
            color=alt.Color("colour:N", scale=None),
            tooltip=["run:Q"],
        )
        .add_params(pick())
        .properties(width=width, height=400, autosize=FIT)
    )
    return chart


def ranking_chart(ranking: pl.DataFrame, labels: Mapping[str, str], width: int) -> Chart:
    named = ranking.with_columns(pl.col("assumption").replace(dict(labels)))
    names = alt.Y("assumption:N", sort=named["assumption"].to_list(), title=None)
    base = alt.Chart(named).encode(y=names.axis(labelLimit=width * 0.5))
    share = alt.X("total:Q", title="Share of the variation").axis(format=".0%", tickCount=5)
    chart: Chart = alt.layer(
        base.mark_bar(color=GAIN, height=16, cornerRadius=3).encode(x=share),
        base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q"),
    ).properties(width=width, height=alt.Step(28), autosize=FIT)
    return chart


def front_chart(swept: Swept, titles: tuple[str, str], width: int) -> Chart:
    """Each design's outcome against its cost, with the Pareto front. ``titles`` name those axes."""
    designs = swept.designs.unique(
        ["outcome", "cost", "worst_off"], keep="first", maintain_order=True
    )
    shown = designs.sort("front", "fair_front", descending=True, maintain_order=True).head(MAX_DOTS)
    kinds = ["Best for its cost", "Kinder to the worst off", "Outdone"]
    in_cents = swept.model.measure(swept.cost or "").unit == "cents"
    dots = pl.DataFrame(
        {
            "id": str(row["design"]),
            "design": swept.flagged_title(row["design"], row["harmed"]),
            "cost": row["cost"] / (100 if in_cents else 1),
            "outcome": round(row["outcome"], 4),
            "worst off": round(row["worst_off"], 1),
            "kind": kinds[0 if row["front"] else 1 if row["fair_front"] else 2],
        }
        for row in shown.reverse().iter_rows(named=True)
    )
    drawn = [kind for kind in kinds if kind in dots["kind"]]
    scale = alt.Scale(zero=False, nice=False, padding=16)
    base = alt.Chart(dots).encode(
        x=alt.X("cost:Q", title=titles[1], scale=scale).axis(tickCount=max(3, width // 120)),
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


def designs_chart(swept: Swept, width: int) -> Chart:
    """The leading designs' outcomes, each with its interval."""
    levels, kinds = swept.totals.levels[swept.outcome], ["Could be best", "Clearly beaten"]
    rows = [
        (name := swept.title(design), *levels[design].row, kinds[name not in swept.could_be_best])
        for design in swept.ranked["design"].head(MAX_ROWS)
    ]
    frame = pl.DataFrame(rows, ["design", "mean", "low", "high", "kind"], orient="row")
    base = alt.Chart(frame.filter(pl.col("low").is_finite())).encode(
        y=alt.Y("design:N", sort=None, title=None).axis(labelLimit=width * 0.5),
        color=alt.Color("kind:N").scale(domain=kinds, range=[GAIN, NEUTRAL]),
    )
    outcome = alt.X("mean:Q", title=swept.outcome, scale=alt.Scale(zero=False, padding=14))
    chart: Chart = alt.layer(
        base.mark_circle(size=90, opacity=1).encode(x=outcome),
        base.mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q"),
    ).properties(width=width, height=alt.Step(26), autosize=FIT)
    return chart
