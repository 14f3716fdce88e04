"""Small neighbourhoods to test with, and Hypothesis strategies for random ones."""

from hypothesis import assume
from hypothesis import strategies as st

from labkit.evening import Content, Design, Placement, Resident, Roster, Trial
from labkit.evening.definitions.design import DesignError
from labkit.evening.definitions.overlay import overlay

CONTENT = Content.shipped()
KITCHEN = CONTENT.service("evening:kitchen")
LOCKERS = CONTENT.service("grocery_pickup:locker")


def scenario(**changes):
    return overlay(CONTENT.scenario("courtyard"), changes, source="test")


def roster(*households):
    """Each household maps a name to a work end, or to a dictionary of fields."""
    return Roster(
        residents=[
            Resident(
                id=name,
                name=name,
                household=number,
                **(about if isinstance(about, dict) else {"work_end": about}),
            )
            for number, members in enumerate(households, 1)
            for name, about in members.items()
        ]
    )


def played(design=None, **options):
    trial = Trial(design or Design(), **options)
    trial.advance(360)
    return trial


def row(trial, resident):
    return trial.residents.filter(id=resident).row(0, named=True)


def events(trial, resident, kind):
    return trial.events.filter(resident=resident, kind=kind).to_dicts()


def cause_of(trial, event):
    return trial.events.row(event["cause"], named=True)


@st.composite
def services(draw):
    duration = draw(st.integers(1, 60))
    opens = draw(st.integers(960, 1320 - duration))
    return KITCHEN.replace(
        kind=draw(st.sampled_from(["meal", "groceries"])),
        open=opens,
        close=draw(st.integers(opens + duration, 1320) | st.just(1320)),
        duration=duration,
        slots=draw(st.integers(1, 8)),
        stock=draw(st.integers(1, 40)),
        staff=draw(st.integers(0, 1)),
        price=draw(st.sampled_from([0, 450, 10_000])),
        unit_cost=draw(st.integers(0, 300)),
        capital=draw(st.integers(0, 40_000)),
        remote_minutes=draw(st.sampled_from([0, 0, 5, 90])),
        water=draw(st.sampled_from([0, 2, 20])),
        power=draw(st.sampled_from([0, 0.0001, 0.2, 3])),
        sewage=draw(st.sampled_from([0, 2, 20])),
        waste=draw(st.sampled_from([0, 0.12, 1])),
    )


@st.composite
def rosters(draw):
    person = st.fixed_dictionaries(
        {
            "work_end": st.none() | st.integers(900, 1400) | st.integers(1000, 1100),
            "pace": st.sampled_from([1, 1, 0.5, 1.4]),
        }
    )
    homes = draw(st.lists(st.lists(person, min_size=1, max_size=5), min_size=1, max_size=9))
    return roster(*({f"p{h}-{i}": p for i, p in enumerate(home)} for h, home in enumerate(homes)))


@st.composite
def setups(draw):
    """Keyword arguments for a trial that can be built and paid for."""
    some_service = st.sampled_from([KITCHEN, LOCKERS]) | services()
    placement = st.builds(Placement, some_service, st.none(), st.sampled_from([None, None, 2]))
    lean = scenario(
        funds={"shared_cents": 80_000, "household_cents": 0},
        wages={"day_cents": 700},
        utilities={"power_cents_per_kwh": 9_000, "waste_kg": 1.5},
    )
    options = {
        "design": Design(
            footpath=draw(st.booleans()),
            late_hours=draw(st.booleans()),
            services=draw(st.dictionaries(st.integers(1, 8), placement, max_size=3)),
            disconnect=draw(st.sampled_from([[]] * 6 + [["water"], ["power"], ["sewage"]])),
            collection=draw(st.booleans()),
        ),
        "scenario": draw(st.sampled_from(["courtyard", "street", lean])),
        "residents": draw(st.just(CONTENT.roster) | rosters()),
        "seed": draw(st.integers(0, 5)),
    }
    try:
        Trial(**options)
    except DesignError:
        assume(False)
    return options


SNIPPETS = [
    *(
        b"",
        b"\0",
        b"\n",
        b"\r",
        b'"',
        b",",
        b";",
        b"\t",
        b"{",
        b"[",
        b"]",
        b"=",
        b".",
        b"-",
        b"\xff",
    ),
    *(b"NaN", b"true", b"false", b"null", b"1e999", b"9" * 5000, b"\\ud800", "²٣".encode()),
]


@st.composite
def mangled(draw, data):
    """A file with a few stretches of it replaced."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        insert = draw(st.sampled_from(SNIPPETS) | st.binary(max_size=4))
        data = data[:start] + insert + data[start + draw(st.sampled_from([0, 1, len(insert)])) :]
    return data
