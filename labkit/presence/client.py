"""Talk to another program's endpoint."""

import asyncio
import json
from contextlib import closing
from http import HTTPStatus
from urllib.parse import urlsplit

from tornado.httpclient import HTTPClientError
from tornado.simple_httpclient import HTTPTimeoutError, SimpleAsyncHTTPClient
from tornado.tcpclient import TCPClient

from labkit.core.errors import LabError
from labkit.presence.presence import NotPendingError
from labkit.presence.protocol import Read, Request, Snapshot
from labkit.presence.run_files import Address

REFUSAL_SECONDS = 5  # Windows takes 2 s to say that a port is closed


class GoneError(LabError):
    """Nothing listens at the address, or the listener is not the program that published it."""


class SilentError(LabError):
    """The connection is open, but the program is too busy to answer."""


class RefusedError(LabError):
    """The program is running, but it rejected the request."""


async def require_listening(address: Address) -> None:
    """Raise GoneError if the port is closed. A busy program's port is still open."""
    url = urlsplit(address.url)
    try:
        connecting = TCPClient().connect(str(url.hostname), url.port or 0)
        (await asyncio.wait_for(connecting, REFUSAL_SECONDS)).close()
    except TimeoutError:
        return  # no proof that it has gone
    except (OSError, ValueError, OverflowError):
        raise GoneError("The program has gone.") from None


async def send(
    address: Address, request: Request, *, seconds: float = 0, route: str = "operator"
) -> dict[str, object]:
    """Send a request and return the reply. If ``seconds`` is 0, there is no timeout."""
    with closing(SimpleAsyncHTTPClient(force_instance=True)) as client:
        try:
            response = await client.fetch(
                f"{address.url.rstrip('/')}/{route}",
                method="POST",
                body=request.model_dump_json(by_alias=True, exclude_defaults=True),
                headers={
                    "Authorization": f"Bearer {address.token}",
                    "Content-Type": "application/json; charset=utf-8",
                },
                connect_timeout=seconds,
                request_timeout=seconds,
                follow_redirects=False,
                raise_error=False,
            )
            reply = dict(json.loads(response.body))
        except HTTPTimeoutError:
            raise SilentError("The program is too busy to answer.") from None
        except (OSError, HTTPClientError, ValueError, TypeError, OverflowError):
            raise GoneError("The program has gone.") from None
    if response.code == HTTPStatus.CONFLICT:
        raise NotPendingError
    if response.code == HTTPStatus.BAD_REQUEST:
        raise RefusedError(reply.get("error"))
    if response.code != HTTPStatus.OK or reply.get("op") != request.op:
        raise GoneError("The program has gone.")
    return reply


async def read(
    address: Address, request: Read, *, seconds: float = 0, route: str = "operator"
) -> Snapshot:
    reply = await send(address, request, seconds=seconds, route=route)
    return Snapshot.from_data(reply.get("snapshot"), source=address.url)
