"""The map. The browser gets the town's shapes once, and pans, zooms and plays a day by itself."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import anywidget
import numpy as np
import polars as pl
import traitlets

from labkit.core.shipped import shipped
from labkit.town.data import TownData
from labkit.town.definitions.services import services
from labkit.town.map.geometry import Point
from labkit.town.results.parts import Part
from labkit.town.results.trips import Trip
from labkit.town.travel.networks import ROUTED, Mode
from labkit.views.kit.esm import bundle
from labkit.views.town.bus_lines import lines_of
from labkit.views.town.geometry import Buffers, Projection, as_floats, geometry_of, shapes
from labkit.views.town.scene import BUS_STOP, Mark, Scene

# The browser knows a trip's mode by its place here, plus their number if it brought nothing.
TRAVELLERS = (*ROUTED, Mode.BUS)


class MapAction(NamedTuple):
    """A part is picked, or moved to a point. Or a service is placed there."""

    part: Part | None
    point: Point | None
    service: str | None


def trip_buffers(place: TownData, trips: Sequence[Trip]) -> Buffers:
    projection = Projection.around(place.residents.points)
    points = projection.metres(np.vstack([np.zeros((0, 2)), *(each.path for each in trips)]))
    kinds = [TRAVELLERS.index(e.mode) + (len(TRAVELLERS) if e.is_wasted else 0) for e in trips]
    times = [(each.sets_out, each.arrives, each.leaves, each.returns) for each in trips]
    lengths = [len(each.path) for each in trips]
    return {"paths": shapes(points, lengths, kinds, most=None), "times": as_floats(times)}


class TownMap(anywidget.AnyWidget):
    _esm = bundle(shipped("widgets") / "town.js")
    geometry = traitlets.Dict().tag(sync=True)
    shading = traitlets.Dict().tag(sync=True)
    marks = traitlets.List[Any]().tag(sync=True)
    palette = traitlets.List[Any]().tag(sync=True)
    heat = traitlets.Dict().tag(sync=True)
    lines = traitlets.Dict().tag(sync=True)
    trips = traitlets.Dict().tag(sync=True)
    picked = traitlets.List[Any]().tag(sync=True)
    answered = traitlets.Int().tag(sync=True)  # counts actions, so a refused drag snaps back

    def __init__(self, on_action: Callable[[Callable[[], MapAction | None]], None]) -> None:
        """``on_action`` gets a function that reads the action, to call on the host's thread."""
        super().__init__()
        self.add_class("lab-town-map")
        self._projection = Projection(0, 0)
        self.on_msg(lambda _widget, said, _buffers: on_action(lambda: self._action_in(said)))

    def _action_in(self, said: dict[str, Any]) -> MapAction | None:
        if said["town"] != self.geometry.get("id"):
            return None
        part, spot = said.get("part"), said.get("spot")
        point = self._projection.position(*spot) if spot else None
        return MapAction(Part(*part) if part else None, point, said.get("service"))

    def show(self, place: TownData, scene: Scene, picked: Part | None) -> None:
        """Only what has changed is sent."""
        geometry, shading = geometry_of(place), scene.shading
        counts = shading.counts(place.weights)
        with self.hold_sync():
            if geometry["id"] != self.geometry.get("id"):
                self.geometry, self._projection = (
                    geometry,
                    Projection.around(place.residents.points),
                )
            self.shading = {
                "title": shading.title,
                "legend": [[*e, n] for e, n in zip(shading.legend.items(), counts, strict=True)],
                "classes": shading.classes.tobytes(),
                "zones": b"" if shading.zones is None else shading.zones.tobytes(),
            }
            self.lines = lines_of(place, scene.proposal.bus, scene.proposal.cut)
            self.marks = [self._placed(each) for each in scene.marks]
            self.palette = [
                [e, "Bus line" if e == BUS_STOP else services()[e].name] for e in scene.palette
            ]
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
