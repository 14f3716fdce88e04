"""The routes beside the pages. Panel would leave them open, so each asks its log-in itself."""

from http import HTTPStatus
from typing import Any

from bokeh.server.views.auth_request_handler import AuthRequestHandler

from labkit.app import bridge
from labkit.app.visitors import Visitors
from labkit.presence.route import OperatorRoute

PET_ROUTE = "pet/operator"


class _LoggedIn(AuthRequestHandler):
    async def prepare(self) -> None:
        await super().prepare()
        if not self.current_user:
            self.send_error(HTTPStatus.FORBIDDEN)


class _WidgetScript(_LoggedIn):
    def get(self, package: str) -> None:
        self.set_header("Content-Type", "text/javascript")
        self.write(bridge.widget_script(package))


class _Pet(_LoggedIn, OperatorRoute):
    def initialize(self, visitors: Visitors) -> None:  # type: ignore[override]
        self._visitors, self._task = visitors, None

    async def post(self) -> None:
        if visitor := self._visitors.find(self.current_user):
            super().initialize(visitor.operator, visitor.token)
            await super().post()
        else:
            self.send_error(HTTPStatus.FORBIDDEN)


def routes_for(visitors: Visitors) -> list[Any]:
    return [
        (r"/widgets/(anywidget|ipycanvas)@[^/]+/dist/index", _WidgetScript),
        (f"/{PET_ROUTE}", _Pet, {"visitors": visitors}),
    ]
