"""A plain map of the town's results."""

import math
from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import polars as pl

from labkit.town.files.results import SHORT_CREDIT
from labkit.town.map.geometry import EARTH_METRES, Area
from labkit.town.place import Place
from labkit.views.kit.chart import FAINT, INK, Chart

MOST_DOTS, MOST_STREETS = 5_000, 5_000
MARGIN_METRES, TALLEST = 120, 0.85  # the height, as a share of the width
WATER, STREET = "#b9d6e4", "#d9c8a9"


def _street_lines(place: Place, area: Area) -> list[list[float]]:
    """Straight runs of street that touch the area, as two positions each. Long ones come first."""
    segments, points = place.map.streets.segments, place.map.streets.points
    starts, ends = (points[segments[end].to_numpy()] for end in ("start", "end"))
    steps = ends - starts
    goes_on = (starts[1:] == ends[:-1]).all(axis=1) & np.isclose(
        steps[1:], steps[:-1], 1e-3, 0
    ).all(axis=1)
    starts, ends = starts[np.r_[True, ~goes_on]], ends[np.r_[~goes_on, True]]
    lines = np.hstack([starts, ends])[area.holds(starts) | area.holds(ends)]
    longest = np.argsort(-np.abs(lines[:, :2] - lines[:, 2:]).sum(axis=1))
    return lines[longest[:MOST_STREETS]].round(6).tolist()  # type: ignore[no-any-return]


def _extent(points: np.ndarray, width: int) -> tuple[Area, int]:
    """The area to draw and its height in pixels, such that a metre is as long both ways."""
    area, margin = Area.around(points), math.degrees(MARGIN_METRES / EARTH_METRES)
    lat, lon = (area.south + area.north) / 2, (area.west + area.east) / 2
    narrowing = math.cos(math.radians(lat))
    tall = area.north - area.south + 2 * margin
    wide = max((area.east - area.west) * narrowing + 4 * margin, tall / TALLEST)
    half = wide / narrowing / 2
    return Area(lon - half, lat - tall / 2, lon + half, lat + tall / 2), round(width * tall / wide)


def map_chart(
    place: Place, dots: pl.DataFrame, colours: Mapping[str, str], marks: pl.DataFrame, width: int
) -> Chart:
    """``dots`` have a position and a ``kind``, a key of ``colours``. ``marks`` have a ``label``."""
    homes = place.residents.points
    reach = np.ptp(homes, axis=0).max() + 0.01
    near = marks.select("lat", "lon").to_numpy()
    near = near[(np.abs(near - np.median(homes, axis=0)) < reach).all(axis=1)]
    area, height = _extent(np.vstack([homes, near]), width)
    x = alt.X(
        "lon:Q", axis=None, scale=alt.Scale(domain=[area.west, area.east], nice=False, zero=False)
    )
    y = alt.Y(
        "lat:Q", axis=None, scale=alt.Scale(domain=[area.south, area.north], nice=False, zero=False)
    )

    def layer(rows: Sequence[Mapping[str, object]]) -> alt.Chart:
        return alt.Chart({"values": rows}).encode(x=x, y=y)

    water = place.map.scenery.filter(pl.col("kind").is_in(["water", "river"])).with_row_index(
        "shape"
    )
    water = (
        water.select("shape", lat="lats", lon="lons").explode("lat", "lon").with_row_index("step")
    )
    streets = [
        dict(zip(("lat", "lon", "lat2", "lon2"), e, strict=True))
        for e in _street_lines(place, area)
    ]
    spots = dots.group_by("lat", "lon", "kind", maintain_order=True).len("households")
    spots = spots.gather_every(math.ceil(spots.height / MOST_DOTS) or 1).sort(
        "households", descending=True
    )
    kinds = [kind for kind in colours if kind in spots["kind"]]
    scale = alt.Scale(domain=kinds, range=[colours[kind] for kind in kinds])
    named = layer(marks.to_dicts())
    chart: Chart = alt.layer(
        layer(water.head(MOST_DOTS).to_dicts())
        .mark_line(color=WATER, strokeWidth=3, clip=True, aria=False)
        .encode(detail="shape:N", order="step:Q"),
        layer(streets)
        .mark_rule(color=STREET, clip=True, aria=False)
        .encode(x2="lon2:Q", y2="lat2:Q"),
        layer(spots.to_dicts())
        .mark_circle(opacity=0.85, clip=True, aria=False)
        .encode(
            color=alt.Color(
                "kind:N", scale=scale, legend=alt.Legend(columns=2 if width < 500 else 4)
            ),
            size=alt.Size(
                "households:Q",
                legend=None,
                scale=alt.Scale(domain=[1, 30], range=[16, 260], clamp=True),
            ),
        ),
        named.mark_point(shape="diamond", size=90, filled=True, color=INK, opacity=1, clip=True),
        named.mark_text(dy=-13, stroke="white", strokeWidth=4, clip=True, aria=False).encode(
            text="label:N"
        ),
        named.mark_text(dy=-13, color=INK, clip=True).encode(text="label:N"),
        width=width,
        height=height,
        title=alt.Title(
            SHORT_CREDIT,
            orient="bottom",
            anchor="end",
            fontSize=10,
            fontWeight="normal",
            color=FAINT,
        ),
    )
    return chart
