"""Every script goes to a browser compressed, and only once."""

import gzip
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from bokeh.embed.bundle import extension_dirs
from bokeh.server.views.multi_root_static_handler import MultiRootStaticHandler
from bokeh.server.views.static_handler import StaticHandler
from tornado.web import Application, RequestHandler, StaticFileHandler

MODULES_ROUTE = "modules"
DAY_SECONDS = 24 * 3600

MODULES: dict[str, bytes] = {}  # of the widgets that have been shown, by digest


def address_of(source: str) -> str:
    """Where a page can now fetch this script, relative to itself."""
    digest = sha256(data := source.encode()).hexdigest()[:20]
    MODULES[digest] = data
    return f"{MODULES_ROUTE}/{digest}.js"


@cache
def stand_in_for(source: str) -> str:
    """A module that fetches this one, which would otherwise be sent anew with every widget."""
    address = f'new URL("{address_of(source)}", location.href)'
    return f"export default (await import({address})).default;"


@cache
def _compressed(script: bytes | Path) -> bytes:
    return gzip.compress(script.read_bytes() if isinstance(script, Path) else script, 6)


def _takes_gzip(handler: RequestHandler) -> bool:
    handler.set_header("Vary", "Accept-Encoding")
    return "gzip" in handler.request.headers.get("Accept-Encoding", "")


def send_script(handler: RequestHandler, script: bytes, kept_seconds: int) -> None:
    handler.set_header("Content-Type", "text/javascript; charset=utf-8")
    handler.set_header("Cache-Control", f"private, max-age={kept_seconds}")
    if _takes_gzip(handler):
        handler.set_header("Content-Encoding", "gzip")
        script = _compressed(script)
    handler.write(script)


class _Compressing(StaticFileHandler):
    """Compresses each file once. Tornado would do it for every request, and block the loop."""

    async def get(self, path: str, include_body: bool = True) -> None:
        if not (include_body and _takes_gzip(self)):
            await super().get(path, include_body)
            return
        self.path = self.parse_url_path(path)
        found = self.get_absolute_path(self.root, self.path)
        self.absolute_path = self.validate_absolute_path(self.root, found)
        if self.absolute_path is None:
            self.send_error(404)
            return
        self.modified = self.get_modified_time()
        self.set_headers()
        self.set_header("Content-Encoding", "gzip")
        self.write(_compressed(Path(self.absolute_path)))

    def get_cache_time(self, path: str, modified: object, mime_type: str) -> int:
        """Let browsers cache a script for ever if its URL has a version, or else for a day."""
        return self.CACHE_MAX_AGE if "v" in self.request.arguments else DAY_SECONDS


class _BokehScript(_Compressing, StaticHandler):
    pass


class _ExtensionScript(_Compressing, MultiRootStaticHandler):
    pass


def compress_static_scripts(application: Application) -> None:
    """Serve Bokeh's and Panel's scripts compressed, by routes that outrank Panel's own."""
    routes: list[Any] = [
        (r"/static/extensions/(.*\.js)", _ExtensionScript, {"root": extension_dirs}),
        (r"/static/(js/.*\.js)", _BokehScript),
    ]
    application.add_handlers(".*", routes)
