"""Quiet hours, during which the pet shows no speech or cues."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

from labkit.core.errors import LabError, SaveError, quote
from labkit.core.fields import ClockTime
from labkit.core.units import DAY_MINUTES, clock
from labkit.presence.protocol import Label, Quiet
from labkit.storage.home import Home
from labkit.storage.saves import Saved, SaveFile


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("is not a time zone; write it like Europe/Lisbon") from None
    return name


class QuietHours(Saved):
    """Equal times mean none. Without a zone, they are by this computer's clock."""

    FORMAT = "labkit.quiet-hours"

    start: ClockTime = 0
    end: ClockTime = 0
    zone: Annotated[Label, AfterValidator(_known_zone)] | None = None

    def at(self, now: datetime) -> Quiet | None:
        if self.start == self.end:
            return None
        local = now.astimezone(ZoneInfo(self.zone) if self.zone else None)
        passed = (local.hour * 60 + local.minute - self.start) % DAY_MINUTES
        length = (self.end - self.start) % DAY_MINUTES or DAY_MINUTES
        return Quiet(start=clock(self.start), end=clock(self.end), is_now=passed < length)


class QuietSetting:
    """The quiet-hours file that all of a person's programs share. It is reread when it changes."""

    def __init__(self, home: Home) -> None:
        self._path = home.folder.absolute() / "quiet-hours.json"
        self._stamp: int | None = None
        self._hours = QuietHours()

    def at(self, now: datetime) -> Quiet | None:
        try:
            stamp = self._path.stat().st_mtime_ns
        except OSError:
            return None
        if stamp != self._stamp:
            self._stamp, self._hours = stamp, QuietHours()
            with suppress(SaveError):  # the error is reported when the hours are next set
                self._hours = SaveFile(self._path, QuietHours).read()
        return self._hours.at(now)

    def set(self, hours: str | None, zone: str | None = None) -> None:
        times = re.split(r"\s*(?:[-–]|to)\s*", str(hours)) if hours else ["0:00", "0:00"]
        if len(times) != 2:
            raise LabError(f'Write quiet hours like "22:00-07:00", not {quote(hours)}.')
        fields = {"start": times[0], "end": times[1], "zone": zone}
        checked = QuietHours.from_data(fields, source="Quiet hours")
        SaveFile(self._path, QuietHours).write(checked, replace_unseen=True)
