"""Builds the baseline setup for a sweep of the evening."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labkit.core.dotted import flattened
from labkit.core.errors import LabError
from labkit.evening.definitions.content import DEFAULT_SCENARIO, Content
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.setup import Setup
from labkit.evening.definitions.variations import varied
from labkit.evening.files.residents import read_residents
from labkit.evening.files.scenarios import read_scenario


def base_of(params: Mapping[str, Any], folder: Path | None, content: Content) -> Setup:
    """Build the baseline. ``scenario`` and ``residents`` may name files in ``folder``.

    ``encoding`` applies to those files, and every other parameter is a field's dotted name.
    """
    changes = dict(flattened(params))
    name, residents = str(changes.pop("scenario", DEFAULT_SCENARIO)), changes.pop("residents", None)
    encoding = str(changes.pop("encoding")) if "encoding" in changes else None
    if folder is None and ("." in name or residents is not None):
        raise LabError("Files are not read here. Check it with `labkit balance`.")
    folder = folder or Path()
    setup = Setup(
        design=Design(),
        scenario=read_scenario(folder / name, encoding=encoding)
        if "." in name
        else content.scenario(name),
        roster=content.roster
        if residents is None
        else read_residents(folder / str(residents), encoding=encoding),
    )
    return varied(content.services, setup, changes)
