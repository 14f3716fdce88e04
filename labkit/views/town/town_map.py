"""The map. The browser gets the town's shapes once, and pans, zooms and plays a day by itself."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import anywidget
import numpy as np
import polars as pl
import traitlets

from labkit.core.shipped import shipped
from labkit.planning.titles import Part
from labkit.town.definitions.services import services
from labkit.town.map.geometry import Point
from labkit.town.place import Place
from labkit.town.report.trips import Trip
from labkit.views.kit.esm import bundle
from labkit.views.town.geometry import Buffers, Projection, as_floats, geometry_of, shapes
from labkit.views.town.scene import Mark, Scene

WASTED = 4  # a trip's kind is its mode, plus this if it brought nothing


class Deed(NamedTuple):
    """A part is picked, or moved to a point. Or a service is placed there."""

    part: Part | None
    point: Point | None
    service: str | None


def trip_buffers(place: Place, trips: Sequence[Trip]) -> Buffers:
    projection = Projection.around(place.residents.points)
    points = projection.metres(np.vstack([np.zeros((0, 2)), *(each.path for each in trips)]))
    kinds = [each.mode + WASTED * each.is_wasted for each in trips]
    times = [(each.sets_out, each.arrives, each.leaves) for each in trips]
    lengths = [len(each.path) for each in trips]
    return {"paths": shapes(points, lengths, kinds, most=None), "times": as_floats(times)}


class TownMap(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "town.js")
    geometry = traitlets.Dict().tag(sync=True)
    shading = traitlets.Dict().tag(sync=True)
    marks = traitlets.List[Any]().tag(sync=True)
    palette = traitlets.List[Any]().tag(sync=True)
    heat = traitlets.Dict().tag(sync=True)
    trips = traitlets.Dict().tag(sync=True)
    picked = traitlets.List[Any]().tag(sync=True)
    answered = traitlets.Int().tag(sync=True)  # counts deeds, so a refused drag snaps back

    def __init__(self, on_deed: Callable[[Callable[[], Deed | None]], None]) -> None:
        """``on_deed`` gets a function that reads the deed, to call on the host's thread."""
        super().__init__()
        self.add_class("lab-town-map")
        self._projection = Projection(0, 0)
        self.on_msg(lambda _widget, said, _buffers: on_deed(lambda: self._deed_in(said)))

    def _deed_in(self, said: dict[str, Any]) -> Deed | None:
        if said["town"] != self.geometry.get("id"):
            return None
        part, spot = said.get("part"), said.get("spot")
        point = self._projection.position(*spot) if spot else None
        return Deed(Part(*part) if part else None, point, said.get("service"))

    def show(self, place: Place, scene: Scene, picked: Part | None) -> None:
        """Only what has changed is sent."""
        geometry, shading = geometry_of(place.map, place.residents), scene.shading
        with self.hold_sync():
            if geometry["id"] != self.geometry.get("id"):
                self.geometry, self._projection = (
                    geometry,
                    Projection.around(place.residents.points),
                )
            self.shading = {
                "title": shading.title,
                "legend": [
                    [*e, n] for e, n in zip(shading.legend.items(), shading.counts, strict=True)
                ],
                "classes": shading.classes.tobytes(),
            }
            self.marks = [self._placed(each) for each in scene.marks]
            self.palette = [[each, services()[each].name] for each in scene.palette]
            self.heat = {} if scene.heat is None else self._heat(scene.heat)
            self.picked = list(picked or ())

    def _placed(self, mark: Mark) -> dict[str, object]:
        fields = mark._asdict()
        spot = self._projection.metres(fields.pop("point"))[0].round(1).tolist()
        return fields | {"part": list(mark.part), "spot": spot}

    def _heat(self, candidates: pl.DataFrame) -> Buffers:
        saved = candidates["minutes_saved"].to_numpy()
        spots = self._projection.metres(candidates.select("lat", "lon").to_numpy())
        return {"spots": as_floats(spots), "shares": as_floats(saved / (saved.max() or 1))}
