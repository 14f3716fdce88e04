"""16:00: build the design, pay for it, and put everybody where they start."""

from heapq import heappush

from labkit.core.luck import Luck
from labkit.evening.budget import require_affordable
from labkit.evening.design import Utility
from labkit.evening.events import Kind, Reason
from labkit.evening.hours import START
from labkit.evening.layout import COURTYARD, GATE
from labkit.evening.ledger import BUILDERS, OPENING_BALANCES, SHARED_FUNDS, WHOLESALER, Purpose
from labkit.evening.rules.acts import begin, pay, record, review_queue
from labkit.evening.rules.engine import run_until
from labkit.evening.rules.shifts import full_wages_cents
from labkit.evening.service import Offer
from labkit.evening.setup import Placed, Setup
from labkit.evening.state import HOME, Activity, Evening, Household, Outlet, Person, Place, Turn
from labkit.evening.supplies import Load, Supplies

_DISCONNECTED = {
    Utility.WATER: Reason.WATER_DISCONNECTED,
    Utility.POWER: Reason.POWER_DISCONNECTED,
    Utility.SEWAGE: Reason.SEWAGE_DISCONNECTED,
}


def open_evening(setup: Setup) -> Evening:
    require_affordable(setup)
    scenario, design = setup.figures, setup.design
    limits, cooking, layout = scenario.utilities, scenario.cooking, scenario.layout
    capacity = Load.of(limits.water_litres, limits.power_kwh, limits.sewage_litres, limits.waste_kg)
    evening = Evening(
        scenario=scenario,
        gate=Place(GATE, GATE, layout.routes_from(GATE)),
        courtyard=Place(COURTYARD, COURTYARD, layout.routes_from(COURTYARD)),
        supplies=Supplies(limits, capacity, design.disconnect),
        cooking_load=Load.of(
            cooking.water_litres, cooking.power_kwh, cooking.sewage_litres, cooking.waste_kg
        ),
    )
    pay(evening, OPENING_BALANCES, SHARED_FUNDS, scenario.funds.shared_cents, Purpose.OPENING)
    people = _move_in(evening, setup)
    for placed in setup.placed:
        outlet = _build_service(evening, placed)
        if placed.worker:
            _hire(evening, outlet, people[placed.worker.id], outlet.open)
    _open_shops(evening, setup, people)
    for outlet in evening.outlets:
        review_queue(evening, outlet, max(START, outlet.open))
        review_queue(evening, outlet, max(START, outlet.close))
    for utility in design.disconnect:
        event = record(evening, None, Kind.DISCONNECTED, subject=utility.label)
        evening.disconnections[_DISCONNECTED[utility]] = event
    if design.collection:
        heappush(evening.agenda, (scenario.collection.time, Turn.COLLECTION, 0))
    run_until(evening, START)
    return evening


def _move_in(evening: Evening, setup: Setup) -> dict[str, Person]:
    layout, roster = evening.scenario.layout, setup.roster
    people = {}
    for number, members in roster.households.items():
        node = layout.rooms[layout.room_below(number) - 1]
        home = Place(HOME, node, layout.routes_from(node), stairs_metres=layout.stairs_metres)
        household = Household(f"household {number}", home)
        evening.households.append(household)
        wallet_cents = evening.scenario.funds.household_cents
        pay(evening, OPENING_BALANCES, household.account, wallet_cents, Purpose.OPENING)
        for resident in members:
            at_work = resident.work_end is not None
            place = evening.gate if at_work else home
            people[resident.id] = Person(
                resident=resident,
                household=household,
                is_shopper=roster.shops(resident),
                pace_thousandths=round(resident.pace * 1000),
                place=place,
                came_from=place,
                activity=Activity.WORK if at_work else Activity.WAIT,
            )
            household.members.append(people[resident.id])
    evening.people = [people[resident.id] for resident in roster.residents]

    # Within a minute shoppers move first, so that housemates know what is being fetched.
    # Luck orders the rest, so that ties do not always favour the same household.
    luck = Luck(setup.seed)
    evening.by_rank = sorted(
        evening.people,
        key=lambda each: (not each.is_shopper, luck.uniform("tie", each.resident.id)),
    )
    for rank, person in enumerate(evening.by_rank):
        person.rank = rank
        begin(evening, person, person.activity, max(START, person.resident.work_end or START))
    return people


def _build_service(evening: Evening, placed: Placed) -> Outlet:
    service, layout = placed.service, evening.scenario.layout
    node = layout.rooms[placed.room - 1]
    outlet = Outlet(
        index=len(evening.outlets),
        place=Place(placed.label, node, layout.routes_from(node), 0, service.remote_minutes),
        room=placed.room,
        offer=service.kind,
        open=service.open,
        close=service.close,
        visit_minutes=service.duration,
        places=placed.places,
        stock=placed.stock,
        price_cents=service.price,
        account=SHARED_FUNDS,
        load=Load.of(service.water, service.power, service.sewage, service.waste),
        built_event=_build(evening, placed.label, placed.capital_cents),
    )
    pay(evening, SHARED_FUNDS, WHOLESALER, placed.stock_cents, Purpose.OPENING_STOCK)
    evening.outlets.append(outlet)
    return outlet


def _open_shops(evening: Evening, setup: Setup, people: dict[str, Person]) -> None:
    scenario = evening.scenario
    shops = {}
    for key, shop in scenario.shops.items():
        shops[key] = Outlet(
            index=len(evening.outlets),
            place=Place(shop.name, GATE, evening.gate.routes, 0, shop.travel_minutes),
            room=None,
            offer=Offer.GROCERIES,
            open=shop.open,
            close=shop.close,
            visit_minutes=shop.visit_minutes,
            places=shop.places,
            stock=shop.stock,
            price_cents=shop.price_cents,
            account=f"shop: {shop.name}",
            load=Load(),
        )
        evening.outlets.append(shops[key])
    if setup.design.footpath:
        footpath = scenario.footpath
        place = shops[footpath.shop].place
        place.outside_minutes = min(place.outside_minutes, footpath.travel_minutes)
        _build(evening, "Footpath", footpath.cost_cents)
    if setup.design.late_hours:
        late = scenario.late_hours
        outlet = shops[late.shop]
        usual_close, outlet.close = outlet.close, late.close
        outlet.built_event = _build(evening, "Later hours", late.cost_cents)
        _hire(evening, outlet, people[setup.staff[None].id], usual_close)


def _build(evening: Evening, what: str, cents: int) -> int:
    pay(evening, SHARED_FUNDS, BUILDERS, cents, Purpose.CONSTRUCTION)
    return record(evening, None, Kind.BUILT, subject=what, cents=cents)


def _hire(evening: Evening, outlet: Outlet, worker: Person, staffed_from: int) -> None:
    outlet.worker, outlet.staffed_from, worker.shift = worker, staffed_from, outlet
    evening.promised_wages_cents += full_wages_cents(evening, outlet)
