"""The pet in a notebook, where it also watches the cells."""

import logging

from IPython.core.getipython import get_ipython

from labkit.core.errors import LabError
from labkit.presence import program
from labkit.presence.protocol import MAX_WAIT_MS, read_of_everything
from labkit.presence.sheets import Sheet, standard_animations
from labkit.views.pet.figure import Figure


class Pet(Figure):
    """What ``labkit.pet`` returns."""

    say = staticmethod(program.say)
    move = staticmethod(program.move)
    ask = staticmethod(program.ask)

    def __init__(self, sheet: Sheet) -> None:
        if (shell := get_ipython()) is None or not hasattr(shell, "kernel"):
            raise LabError("The pet needs a notebook. In a terminal, try `labkit status --watch`.")
        this = program.this_program()
        this.watch(shell)
        this.expect_pet()
        self._station = station = this.station
        station.follow_others()
        super().__init__(sheet, station.all, station.address.token, port=station.port)
        self._animations = sorted({*standard_animations(), *sheet.animations})
        self._station.run(self._push_until_polled())
        self.on_msg(lambda _widget, request, _buffers: self._station.run(self._perform(request)))

    async def _push_until_polled(self) -> None:
        """Send presence as widget messages until the browser polls, which needs a proxy."""
        operator, cursor = self._station.all, self.snapshot["cursor"]
        while self.comm and not operator.has_served_a_pet:
            seen = await operator.read(read_of_everything(cursor=cursor, waitMs=MAX_WAIT_MS))
            self.snapshot, cursor = seen.on_the_wire(), seen.cursor

    async def _perform(self, request: object) -> None:
        try:
            await self._station.all.perform(request)
        except LabError as error:
            logging.getLogger("labkit").warning("%s", error)

    def emote(self, animation: str, *, seconds: float = 5) -> None:
        """Play any animation of this pet's sheet."""
        program.emote_one_of(self._animations, animation, seconds)
