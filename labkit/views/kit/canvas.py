"""ipycanvas, made safe for several visitors. All of its private parts are here."""

import ipycanvas
import numpy as np
from ipycanvas.canvas import _CanvasManager

from labkit.views.kit.sketch import Label, Sketch


class Canvas(ipycanvas.Canvas):  # type: ignore[misc]
    """Shows one sketch at a time, each sent as a single message."""

    def __init__(self) -> None:
        # The stock manager is one per process, so it would draw for the first visitor only.
        super().__init__(width=1, height=1, _canvas_manager=_CanvasManager())
        self.add_class("lab-layer")

    def show(self, sketch: Sketch, width: int, height: int, pixel_ratio: float) -> None:
        """Replace the picture. Sizes are in CSS pixels."""
        pixels = round(width * pixel_ratio), round(height * pixel_ratio)
        with self.hold_sync():
            self.width, self.height = pixels
        manager = self._canvas_manager
        manager._caching, manager._current_canvas = True, None
        self.clear()
        self.set_transform(pixel_ratio, 0, 0, pixel_ratio, 0, 0)
        if sketch.corners:
            self.fill_styled_polygons(
                np.array(sketch.points, dtype=np.float32),
                np.array(sketch.colours, dtype=np.uint8),
                np.array(sketch.alphas, dtype=np.float32),
                np.array(sketch.corners, dtype=np.int32),
            )
        self.text_align, self.text_baseline, self.line_cap = "center", "middle", "round"
        for label in sketch.labels:
            self._label(label, width)
        self.reset_transform()
        manager.flush()

    def _label(self, label: Label, canvas_width: int) -> None:
        (x, y), half, height = label.at, label.width / 2, label.size * 1.65
        if 0 <= x <= canvas_width:
            x = min(max(x, half + 2), canvas_width - half - 2)
        self.stroke_style, self.line_width = label.paper.css, height
        self.stroke_line(x - half + height / 2, y, x + half - height / 2 + 0.1, y)
        self.fill_style = label.ink.css
        self.font = f"600 {label.size:.0f}px system-ui, sans-serif"
        self.fill_text(label.text, x, y + 0.5, label.width - label.size)

    def close(self) -> None:
        if self.comm is not None:
            self._canvas_manager.close()
        super().close()
