"""Keeps the work of every page on the server's single event loop."""

import socket
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class InlineExecutor(ThreadPoolExecutor):
    """As a loop's default executor, it makes ``asyncio.to_thread`` run on the loop itself.

    Bokeh 3.10 builds pages and runs callbacks with ``to_thread``. But pages share ipywidgets'
    registry and Panel's stand-in kernel, and one visitor's pages share a home, all without locks.
    """

    def submit(
        self,
        function: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        if function in (socket.getaddrinfo, socket.getnameinfo):  # DNS look-ups, as for OAuth
            return super().submit(function, *args, **kwargs)
        future = Future[Result]()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 (it is raised where the future is awaited)
            future.set_exception(error)
        return future
