"""The served app: a Panel shell around the same views that notebooks show."""

from labkit.app import bridge  # noqa: F401 (before any view: ipycanvas makes a widget as it loads)
