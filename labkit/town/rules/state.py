"""The state of a week, as NumPy record arrays. Times are minutes from 04:00, and money is cents."""

from enum import IntEnum
from typing import (
    Annotated,
    Any,
    ClassVar,
    NamedTuple,
    Protocol,
    Self,
    TypeVar,
    get_args,
    get_type_hints,
)

import numpy as np

WARM_UP_DAYS, DAYS = 14, 21
UNLIMITED = 2**31 - 1
NONE = -1

# A large town has millions of options, so their fields are no wider than they need to be.
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]

Row = TypeVar("Row", covariant=True)  # noqa: PLC0105


class Table(Protocol[Row]):
    """A record array. Rules read ``table[row].field``, and Python reads ``table["field"]``."""

    def __getitem__(self, row: int, /) -> Row: ...
    def __len__(self) -> int: ...


class Record:
    """The annotations of a subclass are the fields of its arrays."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        fields = [(name, (get_args(kind) or [kind])[-1]) for name, kind in hints.items()]
        cls.dtype = np.dtype(fields, align=True)

    @classmethod
    def table(cls, length: int, **columns: object) -> Any:  # noqa: ANN401
        """An array of these records. The fields that are not given are zero."""
        array = np.zeros(length, cls.dtype)
        for name, values in columns.items():
            array[name] = values
        return array

    @classmethod
    def like(cls, source: object, **fields: object) -> Self:
        """One record, with the attributes of ``source`` that have its fields' names."""
        names = (name for name in cls.dtype.names or () if hasattr(source, name))
        return cls.table(1, **{name: getattr(source, name) for name in names} | fields)[0]  # type: ignore[no-any-return]


class Rules(Record):
    """The assumptions that the rules read, and the run's own seed."""

    seed: int
    supermarket_price_cents: int
    small_shop_price_cents: int
    most_price_cents: int
    pantry_days: int
    low_pantry_days: int
    late_work_minutes: float
    cooking_minutes: float
    home_preference_cents: int
    patience_minutes: float
    avoid_days: float
    hour_value_cents: int
    hour_value_spread: float


class Today(Record):
    day: int
    weekday: int
    events: int  # how many have been recorded so far


class Tally(Record):
    """What a household has been through since the measured week began.

    Groceries count when they are eaten, with their share of the trip that fetched them.
    """

    missed_no_money: int
    missed_nothing_open: int
    missed_too_far: int
    missed_turned_away: int
    food_minutes: float
    food_cents: int
    driving_cents: int
    shopping_trips: int
    meals_out: int
    wasted_trips: int


class Household(Tally):
    key: int  # a hash of its ID
    size: int
    weekly_cents: int
    first_option: int  # those for groceries come first
    first_meal: int
    last_option: int  # the first that is not its own
    routine: int
    is_watched: bool

    minute_cents: float  # its value of time
    payday: int

    money_cents: int
    pantry: int  # portions, with what it took to get them
    pantry_cents: int
    pantry_driving_cents: int
    pantry_minutes: float
    low_price_cents: int  # the lowest price of groceries that it can count on
    avoids_until: int  # the last of its options' avoid_until

    now: float
    shopping_tries: int
    has_eaten: bool
    was_turned_away: bool
    is_done_shopping: bool

    errand: int  # the option that it has set out for
    portions: int
    arrival: float
    closing: float
    adult: int


class Option(Record):
    """One way for one household to get food: an outlet, and a mode of travel."""

    minutes: float  # each way
    driving_cents: int  # there and back
    outlet: Int32
    carry: Int32
    taken: Int16  # portions this week
    avoid_until: Int16
    mode: Int8
    sure_days: Int8  # a bit for each weekday on which it is possible, however late work ends
    is_reliable: bool  # a whole week's food could be fetched this way


class Outlet(Record):
    serves_meals: bool
    is_booked: bool
    is_shared: bool  # it has a queue or a limit, so the order of arrival matters
    price_cents: int
    fee_cents: int
    visit_minutes: float
    portions_a_day: int
    orders_a_day: int
    weekly_limit: int
    places: int
    first_place: int

    stock: int
    orders: int  # today

    portions_served: int
    sales_cents: int


class Span(Record):
    """A stretch of a day in which an outlet is open, or an adult is free."""

    start: float
    end: float
    follows_work: bool
    modes: int  # a bit for each
    adult: int


class Kind(IntEnum):
    BEGAN = 0
    PAID = 1
    SHOPPED = 2
    ATE_OUT = 3
    COOKED = 4
    SOLD_OUT = 5
    GAVE_UP = 6
    FULLY_BOOKED = 7
    NO_MONEY = 8
    NOTHING_OPEN = 9
    TOO_FAR = 10
    TURNED_AWAY = 11
    WAITED = 12  # put off shopping, for the sake of a better option on a later day


class Event(Record):
    """``option``, ``adult`` and ``minute`` are those of the household's latest errand."""

    key: int
    day: int
    kind: int
    portions: int
    cents: int
    minutes: float
    option: int
    adult: int
    minute: float


class Week(NamedTuple):
    """The spans of outlet or routine ``n`` on a weekday begin at ``starts[7 * n + weekday]``."""

    rules: Rules
    today: Today
    households: Table[Household]
    options: Table[Option]
    outlets: Table[Outlet]
    free_times: Table[Span]
    free_starts: Table[int]
    open_times: Table[Span]
    open_starts: Table[int]
    places_free_at: Any  # for each place at each outlet, in the order in which they come free
    events: Table[Event]
