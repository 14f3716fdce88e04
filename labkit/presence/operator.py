"""The presence protocol's operations, independent of the event loop and the transport."""

import asyncio
from contextlib import suppress

from labkit.presence.everywhere import Everywhere
from labkit.presence.presence import Presence
from labkit.presence.projection import project
from labkit.presence.protocol import (
    SCHEMA_VERSION,
    Answer,
    KeepQuiet,
    Read,
    Snapshot,
    Speak,
    request_of,
)


class Operator:
    """Serves one program's presence, or with ``everywhere`` all of them, on a single loop."""

    def __init__(self, own: Presence, everywhere: Everywhere | None = None) -> None:
        self._own, self._everywhere = own, everywhere
        self.feed = everywhere or own
        self._loop: asyncio.AbstractEventLoop | None = None
        self._bell = asyncio.Event()
        self.waiting: list[Read] = []
        self.has_served_a_pet = False
        self.feed.listeners.append(self._on_change)

    def _on_change(self) -> None:
        if self.waiting and self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._ring)

    def _ring(self) -> None:
        self._bell.set()
        self._bell = asyncio.Event()

    async def perform(self, data: object) -> dict[str, object]:
        request = request_of(data)
        reply: dict[str, object] = {"op": request.op, "schemaVersion": SCHEMA_VERSION}
        match request:
            case Read(include_pet=True) if self._everywhere:
                reply["snapshot"] = (
                    await self._read_for_pet(request, self._everywhere)
                ).on_the_wire()
            case Read():
                reply["snapshot"] = (await self.read(request)).on_the_wire()
            case Answer() if self._everywhere:
                await self._everywhere.answer(request)
            case Answer():
                self._own.answer(request.question_id, request.answer)
            case Speak():
                self._own.set_speaking(speaking=request.speaking)
            case KeepQuiet():
                self._own.set_quiet_hours(request.hours, request.zone)
        return reply

    async def read(self, request: Read) -> Snapshot:
        """Reply once the reader's cursor is out of date, or its wait is over."""
        self._loop = loop = asyncio.get_running_loop()
        deadline = loop.time() + request.wait_ms / 1000
        self.waiting.append(request)  # before looking, so that no change falls in between
        try:
            while True:
                state = self.feed.state()
                snapshot, left = project(state, request), deadline - loop.time()
                if snapshot.cursor != request.cursor or left <= 0:
                    return snapshot
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, state.seconds_to_change())):
                        await self._bell.wait()
        finally:
            self.waiting.remove(request)

    async def _read_for_pet(self, request: Read, everywhere: Everywhere) -> Snapshot:
        self.has_served_a_pet = True
        everywhere.note_pet()
        everywhere.pets += 1
        try:
            return await self.read(request)
        finally:
            everywhere.pets -= 1
