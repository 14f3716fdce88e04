"""The events of an evening and their causes. ``report.wording`` turns them into text."""

from dataclasses import dataclass
from enum import StrEnum

FOOTPATH, LATE_HOURS = "Footpath", "Later hours"  # as the subjects of events


class Kind(StrEnum):
    BUILT = "built"
    DISCONNECTED = "disconnected"
    LEFT_WORK = "left_work"
    CHOSE = "chose"
    NO_OPTION = "no_option"
    TOOK_OVER = "took_over"
    SET_OFF = "set_off"
    QUEUED = "queued"
    TURNED_AWAY = "turned_away"
    BOUGHT_GROCERIES = "bought_groceries"
    BOUGHT_MEAL = "bought_meal"
    BEGAN_COOKING = "began_cooking"
    COULD_NOT_COOK = "could_not_cook"
    COOKED = "cooked"
    BEGAN_EATING = "began_eating"
    FED = "fed"
    BEGAN_SHIFT = "began_shift"
    ENDED_SHIFT = "ended_shift"
    MISSED_SHIFT = "missed_shift"
    JOINED_COURTYARD = "joined_courtyard"
    COLLECTED = "collected"
    NOT_COLLECTED = "not_collected"


class Reason(StrEnum):
    """Why an option was passed over, or why something could not start."""

    SLOWER = "slower"
    CLOSED = "closed"
    ALREADY_TRIED = "already_tried"
    SHIFT = "shift"
    HOUSEMATE_STRANDED = "housemate_stranded"
    AWAITING_SHOPPER = "awaiting_shopper"
    SOLD_OUT = "sold_out"
    UNSTAFFED = "unstaffed"
    NO_MONEY = "no_money"
    NO_SHARED_FUNDS = "no_shared_funds"
    WATER_DISCONNECTED = "water_disconnected"
    POWER_DISCONNECTED = "power_disconnected"
    SEWAGE_DISCONNECTED = "sewage_disconnected"
    WATER_USED_UP = "water_used_up"
    POWER_USED_UP = "power_used_up"
    SEWAGE_FULL = "sewage_full"
    BINS_FULL = "bins_full"


@dataclass(frozen=True, slots=True)
class Rejection:
    option: str
    reason: Reason
    dinner_by: int | None


@dataclass(slots=True)
class Event:
    """One thing that happened. ``cause`` is the ``id`` of the earlier event that led to it."""

    id: int
    minute: int
    resident: str | None
    kind: Kind
    cause: int | None
    subject: str | None
    until: int | None
    cents: int | None
    reason: Reason | None
    rejected: tuple[Rejection, ...]
