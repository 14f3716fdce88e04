"""Checks for the arguments of public functions."""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import TypeVar

from labkit.core.errors import LabError, quote, suggest
from labkit.core.fields import check_number

Entry = TypeVar("Entry")


def whole(name: str, value: object, least: int = -(2**63), most: int = 2**63) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    bounds = f" from {least:,} to {most:,}" if most < 2**63 else ""
    raise LabError(f"{name} must be a whole number{bounds}, not {quote(value)}.")


def from_zero(name: str, value: object, most: float) -> float:
    try:
        if 0 <= (number := float(check_number(value))) <= most:
            return number
    except ValueError:
        pass
    raise LabError(f"{name} must be a number from 0 to {most:g}, not {quote(value)}.")


def one_of(known: Collection[str], name: object, what: str) -> str:
    if not isinstance(name, str) or name not in known:
        raise LabError(f"There is no {what} {quote(name)}. {suggest(str(name), known)}")
    return name


def look_up(table: Mapping[str, Entry], key: object, what: str) -> Entry:
    return table[one_of(table, key, what)]
