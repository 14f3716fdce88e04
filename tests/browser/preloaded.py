"""What each server and worker would do once. Nothing here may start a thread, as forks follow."""

import gc
from pathlib import Path

import altair as alt
import bokeh
import ipywidgets_bokeh
import panel as pn
from numba.core.registry import cpu_target

import labkit.views.town.view  # noqa: F401
from labkit.app import scripts
from labkit.importing.documents import detect_encoding

for package, pattern in (
    (bokeh, "server/static/js/bokeh*.min.js"),
    (ipywidgets_bokeh, "dist/ipywidgets_bokeh.js"),
    (pn, "dist/panel.min.js"),
):
    for script in Path(package.__file__).parent.glob(pattern):
        if "mathjax" not in script.name:
            scripts._compressed(script)

detect_encoding("Zoë ist müde".encode("cp1252"))
alt.Chart().mark_point().encode(x="x:Q").to_dict()
cpu_target.target_context.refresh()
gc.freeze()
