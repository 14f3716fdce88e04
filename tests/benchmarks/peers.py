"""What the Mesa and the SimPy evening have in common: plain figures, and how a resident reasons.

Nothing here imports labkit. The two peers are written from docs/evening.md, for one local service,
and take a setup as the dictionary that a save holds.
"""

import math
from fractions import Fraction

import networkx as nx

START, END = 960, 1320
GATE, YARD = (
    ("gate", 0, 0),
    ("courtyard", 0, 0),
)  # a place is (node, metres of stairs, outside minutes, ...)


def thousandths(*amounts):
    return [max(math.ceil(round(each * 1000, 6)), each > 0) for each in amounts]


class Town:
    """Everything about one setup that does not change from run to run."""

    def __init__(self, setup, tie_order):
        self.design, self.s = design, s = setup["design"], setup["scenario"]
        self.layout, self.cooking = s["layout"], s["cooking"]
        by_id = {each["id"]: each for each in setup["roster"]["residents"]}
        self.residents = [by_id[who] for who in tie_order]
        self.shoppers = {r["household"]: r["id"] for r in reversed(by_id.values())}
        graph = nx.Graph()
        graph.add_weighted_edges_from(self.layout["paths"])
        self.metres, self.trips = dict(nx.all_pairs_dijkstra_path_length(graph)), {}
        keys = ("water_litres", "power_kwh", "sewage_litres", "waste_kg")
        self.pot = thousandths(*(self.cooking[key] for key in keys))
        self.limits = thousandths(*(s["utilities"][key] for key in keys))
        for utility in design["disconnect"]:
            self.limits[["water", "power", "sewage"].index(utility)] = 0
        self.funds, self.outlets = s["funds"]["shared_cents"], []
        for room, placement in design["services"].items():
            self._add_service(int(room), placement["service"], setup["roster"]["service_staff"])
        for key, shop in s["shops"].items():
            self._add_shop(key, shop, setup["roster"]["late_hours_staff"])

    def _add_service(self, room, v, worker):
        self.funds -= v["capital"] + v["stock"] * v["unit_cost"]
        self.outlets.append(
            {key: v[key] for key in ("open", "close", "duration", "slots", "stock", "price")}
            | {
                "place": (self.layout["rooms"][room - 1], 0, v["remote_minutes"], "service"),
                "meal": v["kind"] == "meal",
                "local": True,
                "load": thousandths(v["water"], v["power"], v["sewage"], v["waste"]),
                "worker": worker if v["staff"] else None,
                "staffed_from": v["open"],
            }
        )

    def _add_shop(self, key, shop, worker):
        path, late = self.s["footpath"], self.s["late_hours"]
        has_path = self.design["footpath"] and key == path["shop"]
        is_late = self.design["late_hours"] and key == late["shop"]
        self.funds -= has_path * path["cost_cents"] + is_late * late["cost_cents"]
        self.outlets.append(
            {
                "place": ("gate", 0, (path if has_path else shop)["travel_minutes"], key),
                "open": shop["open"],
                "close": (late if is_late else shop)["close"],
                "duration": shop["visit_minutes"],
                "slots": shop["places"],
                "stock": shop["stock"],
                "price": shop["price_cents"],
                "meal": False,
                "local": False,
                "load": [0] * 4,
                "worker": worker if is_late else None,
                "staffed_from": shop["close"],
            }
        )

    def trip(self, pace, a, b):
        if (minutes := self.trips.get((pace, a, b))) is None:
            walk = Fraction(self.metres[a[0]][b[0]] + a[1] + b[1], self.layout["metres_per_minute"])
            minutes = 0 if a == b else max(1, math.ceil((walk + a[2] + b[2]) * Fraction(str(pace))))
            self.trips[pace, a, b] = minutes
        return minutes

    def wages(self, minutes):
        return math.ceil(minutes * self.s["wages"]["shift_hourly_cents"] / 60)


class Block:
    """The shared funds, utilities and bins of one run."""

    def __init__(self, town, stalls):
        self.town, self.used = town, [0] * 4
        held = sum(town.wages(each.close - each.shift_start) for each in stalls if each.worker)
        self.spare = town.funds - held

    def draw(self, load, portions, takings=0):
        """Use the supplies and return None, or return what is lacking."""
        need, tariffs = [each * portions for each in load], self.town.s["utilities"]
        for index, (used, more, limit) in enumerate(
            zip(self.used, need, self.town.limits, strict=True)
        ):
            if used + more > limit:
                return "bins" if index == 3 else "utility"
        water = need[0] * tariffs["water_cents_per_m3"] + need[2] * tariffs["sewage_cents_per_m3"]
        bill = -(-(water + need[1] * tariffs["power_cents_per_kwh"] * 1000) // 10**6)
        if bill > self.spare + takings:
            return "funds"
        self.spare += takings - bill
        self.used = [used + more for used, more in zip(self.used, need, strict=True)]
        return None

    def collect(self):
        fee = self.town.s["collection"]["fee_cents"]
        if fee > self.spare:
            return False
        self.spare, self.used[3] = self.spare - fee, 0
        return True


class Stall:
    """A shop or a service."""

    def __init__(self, town, figures):
        self.__dict__.update(figures)
        self.shift_start = max(START, self.staffed_from - town.s["wages"]["preparation_minutes"])
        self.ready_at = None

    def can_serve(self, now):
        if now < self.open:
            return False
        if not self.worker or now >= self.close or now + self.duration <= self.staffed_from:
            return True
        return self.ready_at is not None and self.ready_at <= max(now, self.staffed_from)

    def feeds_its_worker(self, who, now):
        return self.meal and who.id == self.worker and self.ready_at and now == self.close

    def sell(self, who, block, now):
        portions = 1 if self.meal else len(who.home.members)
        cost = portions * self.price
        if now + self.duration > self.close and not self.feeds_its_worker(who, now):
            return False
        if portions > self.stock or cost > who.home.wallet:
            return False
        if self.local and block.draw(self.load, portions, cost):
            return False
        self.stock -= portions
        who.home.wallet -= cost
        who.spent += cost
        return True


class Home:
    def __init__(self, town, number):
        rooms = town.layout["rooms"]
        self.place = (rooms[(number - 1) % len(rooms)], town.layout["stairs_metres"], 0, number)
        self.wallet, self.members = town.s["funds"]["household_cents"], []
        self.dinner, self.ready_at, self.fetcher = None, 0, None


class Reasoning:
    """How a resident picks their dinner. Each peer adds what they then do, in its own way."""

    def move_in(self, town, resident, homes, stalls):
        self.town, self.stalls, self.id = town, stalls, resident["id"]
        self.pace, self.work_end = resident["pace"], resident["work_end"]
        number = resident["household"]
        if number not in homes:
            homes[number] = Home(town, number)
        self.home, self.is_shopper = homes[number], town.shoppers[number] == self.id
        self.home.members.append(self)
        self.post = self.shift = next((each for each in stalls if each.worker == self.id), None)
        self.place, self.tried, self.at_work, self.dined_out = GATE, [], True, False
        self.fed_at, self.courtyard, self.spent, self.earned = None, 0, 0, 0

    @property
    def result(self):
        return self.fed_at, self.courtyard, self.spent, self.earned

    def trip_to(self, place):
        return self.town.trip(self.pace, self.place, place)

    def deadline(self, place):
        if not self.shift:
            return math.inf
        return self.shift.shift_start - self.town.trip(self.pace, place, self.shift.place)

    def done_by(self, stall, place, now):
        there = now + self.town.trip(self.pace, place, stall.place)
        served = max(there, stall.open) + stall.duration
        if served > stall.close and not stall.feeds_its_worker(self, there):
            return None
        if stall.meal:
            return served
        at_home = self.town.cooking["cook_minutes"] + self.town.cooking["eat_minutes"]
        return served + self.town.trip(self.pace, stall.place, self.home.place) + at_home

    def when_free(self):
        if self.post and self.post.close > self.work_end:
            return self.post.place, self.post.close
        return GATE, max(START, self.work_end)

    def offers(self, meal, now):
        found = []
        for stall in self.stalls:
            if stall.meal == meal and stall not in self.tried:
                done = self.done_by(stall, self.place, now)
                if done and done <= self.deadline(stall.place if meal else self.home.place):
                    found.append((done, stall))
        return found

    def is_stranded(self):
        place, minute = self.when_free()
        meals = (each for each in self.stalls if each.meal)
        reachable = any(each.place == place or self.done_by(each, place, minute) for each in meals)
        return self.fed_at is None and not self.dined_out and not reachable

    def is_out(self):
        if self.dined_out or not (self.at_work or self.shift):
            return self.dined_out
        dinners = (self.done_by(each, *self.when_free()) for each in self.stalls if not each.meal)
        return not any(done and done <= END for done in dinners)

    def options(self, now):
        home, cooking, meals = self.home, self.town.cooking, self.offers(True, now)
        if home.dinner in ("bins", "utility", "funds"):
            return meals
        if home.dinner:
            there = now + self.trip_to(home.place)
            ready = (
                there + cooking["cook_minutes"]
                if home.dinner == "raw"
                else max(there, home.ready_at)
            )
            done = ready + cooking["eat_minutes"]
            return [(done, home), *meals] if done <= self.deadline(home.place) else meals
        shopper = next(each for each in home.members if each.is_shopper)
        if self.is_shopper or (meals and shopper.is_out()):
            shops = self.offers(False, now)
            strands = (
                meals and shops and any(m is not self and m.is_stranded() for m in home.members)
            )
            return shops if strands else meals + (shops if self.is_shopper else [])
        if meals or (self.shift and self.shift.meal):
            return meals
        return self.offers(False, now) if shopper.is_out() else []

    def choose(self, now):
        """A stall, the home, or None. Housemates are told if the shopping is given up."""
        home, was_fetching = self.home, self.home.fetcher is self
        if was_fetching:
            home.dinner = home.fetcher = None
        done, choice = min(self.options(now), key=lambda option: option[0], default=(None, None))
        if isinstance(choice, Stall) and not choice.meal:
            home.dinner, home.fetcher = "fetching", self
            home.ready_at = done - self.town.cooking["eat_minutes"]
        elif was_fetching:
            self.call_housemates()
        return choice

    def give_up_hopeless_shift(self, block, now):
        post = self.shift
        if post and now + self.trip_to(post.place) >= post.close:
            block.spare += self.town.wages(post.close - post.shift_start)
            self.shift = None

    def collect_wages(self, block, since):
        post, self.shift = self.shift, None
        self.earned = self.town.wages(post.close - since)
        self.home.wallet += self.earned
        block.spare += self.town.wages(post.close - post.shift_start) - self.earned

    def idle_place(self, now):
        joins = self.fed_at and now + self.trip_to(YARD) < self.town.s["courtyard"]["close"]
        return YARD if joins else self.home.place
