"""Vega, bundled for use with no network. That takes seconds, so the bundle is kept."""

import gzip
import threading
import zlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import altair as alt
from platformdirs import user_cache_path

from labkit.storage.atomic import write_atomically

_LOADING = threading.Lock()


def load_chart_library() -> None:
    """Altair has no public way to be given a bundle, so this sets what ``enable_offline`` sets."""
    widget = alt.JupyterChart
    with _LOADING:
        if widget._is_offline:  # noqa: SLF001
            return
        name = f"altair-{version('altair')}-vl-convert-{version('vl-convert-python')}.js.gz"
        path = user_cache_path("labkit", appauthor=False) / name
        if bundle := _read(path):
            widget._esm, widget._is_offline = bundle, True  # noqa: SLF001
        else:
            widget.enable_offline()
            _keep(path, str(widget._esm))  # noqa: SLF001


def _read(path: Path) -> str:
    """Nothing if it is missing or fails gzip's checksum."""
    try:
        return gzip.decompress(path.read_bytes()).decode()
    except (OSError, EOFError, zlib.error):
        return ""


def _keep(path: Path, bundle: str) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, gzip.compress(bundle.encode(), compresslevel=1))
