"""A presence with a hand-turned clock, and a reader that shares no code with labkit's own."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

from labkit.experiments.workers.chunks import run_chunks
from labkit.presence.presence import Presence
from labkit.presence.projection import project
from labkit.presence.protocol import request_of

NOON = datetime(2030, 5, 1, 12, tzinfo=UTC)
READ = {"op": "presence", "schemaVersion": 1}
EVERYTHING = dict.fromkeys(["includeBeats", "includeActivities", "includeFace", "includePet"], True)


class Wound(Presence):
    def __init__(self, home):
        self.now = NOON
        super().__init__(home, lambda: self.now)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def seen(self, **options):
        return shown(self, **options)


def shown(feed, **options):
    return project(feed.state(), request_of(READ | options)).on_the_wire()


def post(address, body=READ, *, path="/operator", token=None):
    connection = HTTPConnection(urlsplit(address["url"]).netloc, timeout=40)
    try:
        data = body if isinstance(body, bytes) else json.dumps(body)
        connection.request(
            "POST", path, data, {"Authorization": f"Bearer {token or address['token']}"}
        )
        response = connection.getresponse()
        return response.status, json.load(response)
    finally:
        connection.close()


def addresses(home):
    return [json.loads(path.read_text()) for path in home.folder.glob("run/*.json")]


def until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def count_seats(station, executor, folder):
    """Two chunks that end when told. The seats follow them down, though both workers live on."""
    files = [folder / "first", folder / "second"]
    tasks = [f"until [ -e {file} ]; do sleep 0.02; done" for file in files]
    with ThreadPoolExecutor(1) as aside:
        done = aside.submit(lambda: list(run_chunks(os.system, tasks, executor)))
        try:
            until(lambda: shown(station.presence)["detail"] == "Leading 2 workers")
            files[1].touch()
            until(lambda: shown(station.presence)["detail"] == "Leading 1 worker")
        finally:
            for file in files:
                file.touch()
        done.result()
    seen = shown(station.presence, includeBeats=True)
    return seen["mood"], seen["activeSeats"], seen["beats"][-1]["kind"]
