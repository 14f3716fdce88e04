"""Waking 200 polls, resting, and what a cell pays. All against a real kernel, on loopback."""

import json
import os
import selectors
import socket
import tempfile
import time
from contextlib import ExitStack, contextmanager
from statistics import median
from threading import Event, Thread
from urllib.parse import urlsplit

import psutil
from jupyter_client.manager import start_new_kernel

from labkit import Home
from tests.benchmarks.measurement import Measurement
from tests.presence.samples import EVERYTHING, READ, addresses, post

POLLS, IDLE_SECONDS, CELLS = 200, 10, 60
# All that the extension does for a cell is in its two hooks, so time those where they run.
TIME_HOOKS = """
import time
spent = []
def timed(hook):
    def run(argument):
        began = time.perf_counter()
        hook(argument)
        spent.append(time.perf_counter() - began)
    return run
for hooks in map(get_ipython().events.callbacks.get, ("pre_run_cell", "post_run_cell")):
    hooks[:] = [timed(h) if h.__module__.startswith("labkit") else h for h in hooks]
"""


@contextmanager
def polls_waiting(address):
    body = json.dumps(READ | {"cursor": post(address)[1]["snapshot"]["cursor"], "waitMs": 30_000})
    head = f"POST /operator HTTP/1.1\r\nHost: lab\r\nAuthorization: Bearer {address['token']}"
    with ExitStack() as stack:
        waiting = stack.enter_context(selectors.DefaultSelector())
        for _ in range(POLLS):
            poll = socket.create_connection(("127.0.0.1", urlsplit(address["url"]).port))
            stack.enter_context(poll).sendall(
                f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            waiting.register(poll, selectors.EVENT_READ)
        assert not waiting.select(1)
        yield waiting


def milliseconds_to_wake(client, address):
    with polls_waiting(address) as waiting:
        began = time.perf_counter()
        client.execute("time.sleep(0.3)")
        while waiting.get_map():
            for key, _ in waiting.select():
                assert b'"thinking"' in waiting.unregister(key.fileobj).fileobj.recv(4096)
        taken = time.perf_counter() - began
    time.sleep(0.6)
    return 1000 * taken


def cpu_percent(process):
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    return 100 * (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS


def milliseconds_added(client, gap):
    for _ in range(CELLS):
        time.sleep(gap)
        client.execute_interactive("pass")
    last = f"spent[-{2 * CELLS + 1}:-1]"  # the cell that asks has run its first hook too
    reply = client.execute_interactive("pass", user_expressions={"spent": last})
    spent = json.loads(reply["content"]["user_expressions"]["spent"]["data"]["text/plain"])
    return 1000 * median(map(sum, zip(spent[::2], spent[1::2], strict=True)))


@contextmanager
def pet_polling(address):
    def poll():
        cursor = {}
        while not stop.is_set():
            request = READ | EVERYTHING | cursor | {"waitMs": 1000}
            cursor = {
                "cursor": post(address, request, path="/everywhere/operator")[1]["snapshot"][
                    "cursor"
                ]
            }

    stop, thread = Event(), Thread(target=poll)
    thread.start()
    yield
    stop.set()
    thread.join()


def measure():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        kernel, client = start_new_kernel(env=os.environ | {"LABKIT_HOME": folder})
        stack.callback(kernel.shutdown_kernel)
        stack.callback(client.stop_channels)
        client.execute_interactive("%load_ext labkit\nimport labkit\npet = labkit.pet()")
        client.execute_interactive(TIME_HOOKS)
        time.sleep(1)
        (address,) = addresses(Home(folder))
        with pet_polling(address):
            queued, alone = milliseconds_added(client, 0), milliseconds_added(client, 0.25)
        yield Measurement(
            "Added to a cell in a row of cells, a pet polling", queued, "ms", at_most=1
        )
        yield Measurement(
            "Added to a lone cell, which waits for the pet to be told", alone, "ms", at_most=1
        )
        time.sleep(0.5)
        worst = max(milliseconds_to_wake(client, address) for _ in range(5))
        yield Measurement(f"Waking all of {POLLS} polls, worst of 5", worst, "ms", at_most=250)
        with polls_waiting(address):
            resting = cpu_percent(psutil.Process(kernel.provisioner.pid))
        yield Measurement(
            f"An idle kernel with a pet and {POLLS} polls", resting, "% CPU", at_most=1
        )
