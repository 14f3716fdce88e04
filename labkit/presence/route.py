"""The HTTP handler for ``POST /operator``, which requires a bearer token."""

import asyncio
from hmac import compare_digest
from http import HTTPStatus

from tornado.web import RequestHandler

from labkit.core.errors import LabError
from labkit.importing.documents import check_size, decode, parse_json
from labkit.presence.operator import Operator
from labkit.presence.presence import NotPendingError


class OperatorRoute(RequestHandler):
    def initialize(self, operator: Operator, token: str) -> None:
        self._operator, self._token = operator, token
        self._task: asyncio.Task[object] | None = None

    def check_xsrf_cookie(self) -> None:
        """Skip the XSRF check: no other site can know the bearer token, so it is enough."""

    def on_connection_close(self) -> None:
        if self._task:
            self._task.cancel()

    async def post(self) -> None:
        scheme, _, token = self.request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not compare_digest(token.encode(), self._token.encode()):
            self.set_header("WWW-Authenticate", "Bearer")
            self._refuse(HTTPStatus.UNAUTHORIZED, "Send the run file's token as a bearer token.")
            return
        self._task = asyncio.current_task()
        try:
            check_size(len(self.request.body), "request")
            is_utf_8 = "charset=utf-8" in self.request.headers.get("Content-Type", "").lower()
            text = decode(self.request.body, "request", "utf-8" if is_utf_8 else None)
            data = parse_json(text, "request")
            reply = await self._operator.perform(data)
        except asyncio.CancelledError:
            return  # the reader has left
        except NotPendingError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))
        except LabError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._task = None
            self.finish(reply)

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._task = None
        self.set_status(status)
        self.finish({"error": message})
