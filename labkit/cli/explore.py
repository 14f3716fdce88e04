"""``labkit explore``: serve the explorer of one model."""

import threading
from typing import Annotated

import typer

from labkit.storage.home import Home


def explore(
    model: Annotated[
        str, typer.Argument(metavar="FILE.py:NAME", help='Your model, or one such as "evening".')
    ],
    steps: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="How long a Mesa model runs.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 5007,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no window.")] = False,
) -> None:
    """Compare, sweep and make promises about your model. It reloads when you save its file."""
    from labkit.app.options import LOOPBACK, Options
    from labkit.app.pages import explorer_pages
    from labkit.app.server import run_server
    from labkit.exploring.model_file import ModelFile
    from labkit.views.kit.jobs import renew_workers

    file, stopped = ModelFile(model, steps, renew_workers), threading.Event()
    threading.Thread(target=file.watch, args=[stopped], daemon=True).start()
    try:
        run_server(
            Home.default(),
            Options(port, None, None, LOOPBACK, [], []),
            open_browser=not no_browser,
            announce=typer.echo,
            pages=explorer_pages(lambda: file.source),
        )
    finally:
        stopped.set()
