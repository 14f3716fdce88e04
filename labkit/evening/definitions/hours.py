"""The evening's start and end. They are constants because the pack format depends on them."""

from typing import Annotated

from pydantic import Field

from labkit.core.fields import CLOCK_UNIT, FROM_CLOCK

START = 16 * 60
END = 22 * 60
NIGHT_ENDS = 4 * 60  # ends up to this time mean the following night

EveningTime = Annotated[int, Field(ge=START, le=END), CLOCK_UNIT, FROM_CLOCK]
