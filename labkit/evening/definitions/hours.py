"""When the evening is. The pack format binds services to these hours, so they are not content."""

from typing import Annotated

from pydantic import Field

from labkit.core.fields import CLOCK_UNIT, FROM_CLOCK

START = 16 * 60
END = 22 * 60
NIGHT_ENDS = 4 * 60  # work that ends by then ends in the night after the evening

EveningTime = Annotated[int, Field(ge=START, le=END), CLOCK_UNIT, FROM_CLOCK]
