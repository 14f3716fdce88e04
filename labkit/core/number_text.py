"""A number or a range such as ``20 to 60``, to and from the text that a person types."""

import re

from labkit.core.errors import LabError, quote
from labkit.core.units import parse_decimal

_BETWEEN = re.compile(r"\s*(?:to|–|\.\.|;|,\s|(?<=\d)\s*-)\s*|(?<=\d)\s+(?=\d)")


def read_figure(typed: str) -> object:
    """One number, or two with "to", a dash, or a comma and a space between them."""
    if re.search(r"[1-9]\d*,\d{3}(?!\d)", typed):
        raise LabError(f"{quote(typed)} could mean two things. Write 1000, or 1.5.")
    try:
        ends = [parse_decimal(each) for each in _BETWEEN.split(typed.strip("[] "))]
    except ValueError:
        raise LabError(f"{quote(typed)} is not a number, or a range such as 20 to 60.") from None
    numbers = [int(each) if each == int(each) else float(each) for each in ends]
    return numbers if len(numbers) > 1 else numbers[0]


def show_figure(value: object) -> str:
    ends = value if isinstance(value, list) else [] if value is None else [value]
    return " to ".join(each if isinstance(each, str) else f"{each:.10g}" for each in ends)
