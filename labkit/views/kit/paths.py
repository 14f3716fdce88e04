"""A field that names a file or a folder on the computer that labkit runs on."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets as widgets

from labkit.core.errors import LabError
from labkit.importing.files import as_path
from labkit.views.kit.controls import box, button, classed
from labkit.views.kit.host import Host
from labkit.views.kit.transfer import Action


def path_row(
    host: Host, label: str, hint: str, verb: str, action: Action, take: Callable[[Path], object]
) -> widgets.Box:
    """A place to name a path. On a shared server there is none, not even a hidden one."""
    if host.is_shared:
        return box("lab-stack")
    field = widgets.Text(description=label, placeholder=hint)

    def read() -> None:
        # File managers put quotes around a path that they copy.
        if not (name := field.value.strip().strip("\"'")):
            raise LabError("Type the path first.")
        take(as_path(name))

    parts = (classed(field, "lab-unlabelled lab-grow"), button(verb, action(read)))
    return box("lab-row lab-grow lab-roomy", *parts)
