import asyncio
import socket
import threading

import pytest

from tests.app.loading import load_alone

InlineExecutor = load_alone("threads").InlineExecutor


def on_a_loop(work):
    async def main():
        asyncio.get_running_loop().set_default_executor(InlineExecutor())
        return await work()

    return asyncio.run(main())


def test_what_bokeh_hands_to_a_thread_runs_on_the_loop():
    assert on_a_loop(lambda: asyncio.to_thread(threading.get_ident)) == threading.get_ident()
    with pytest.raises(ZeroDivisionError):
        on_a_loop(lambda: asyncio.to_thread(divmod, 1, 0))


def test_looking_up_a_host_does_not_hold_up_the_loop(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: threading.get_ident())
    thread = on_a_loop(lambda: asyncio.get_running_loop().getaddrinfo("localhost", 80))
    assert thread != threading.get_ident()
