"""The app as a tile in JupyterLab's launcher, for jupyter-server-proxy."""

import sys

from labkit.core.shipped import shipped


def app_in_launcher() -> dict[str, object]:
    return {
        "command": [sys.executable, "-m", "labkit", "serve", "--no-browser", "--port", "{port}"],
        "timeout": 120,  # its libraries take a while to load on a busy computer
        # Jupyter has authenticated the user, and the app cannot know Jupyter's public origin.
        "request_headers_override": {"Origin": "http://127.0.0.1:{port}"},
        "launcher_entry": {
            "title": "labkit",
            "icon_path": str(shipped("content") / "pictures/icon.svg"),
        },
    }
