"""The town's week in Mesa, for shops with no limits and one kitchen. A step is a day.

It shares the inputs (travel minutes, hours, free times and money) and the random draws.
"""

import math
from dataclasses import dataclass
from heapq import heapreplace

import mesa
from numba import njit

from labkit.town.rules.draws import Purpose, uniform

WARM_UP_DAYS, DAYS, MOST_TRIPS = 14, 21, 3
NOTHING = (math.inf, math.inf)


@njit
def shared_draw(seed, key, day, purpose):
    return uniform(seed, key, day, purpose)


@dataclass(slots=True, frozen=True)
class Outlet:
    is_kitchen: bool
    price: int
    visit: float
    portions_a_day: int
    places: int
    hours: list  # by weekday


@dataclass(slots=True)
class Trip:
    outlet: Outlet
    mode: int
    minutes: float
    fuel: int
    carry: int
    sure_days: frozenset = frozenset()
    is_reliable: bool = False


def find_time(trip, free_times, weekday, now, late):
    """The earliest and the latest arrival, and the closing time."""
    for start, end, follows_work, modes, _ in free_times[weekday]:
        if modes >> trip.mode & 1:
            there = max(start + late * follows_work, now) + trip.minutes
            for opens, closes, *_ in trip.outlet.hours[weekday]:
                earliest = max(there, opens)
                latest = min(end - trip.minutes, closes) - trip.outlet.visit
                if earliest <= latest:
                    return earliest, latest, closes
    return None


def inputs_of(layout):
    """Plain Python values, and what follows from them without luck. This is not timed."""
    week, late = layout.start, layout.assumptions.late_work_minutes

    def by_weekday(spans, starts, owner):
        return [spans[starts[7 * owner + d] : starts[7 * owner + d + 1]].tolist() for d in range(7)]

    fields = ["serves_meals", "price_cents", "visit_minutes", "portions_a_day", "places"]
    outlets = [
        Outlet(*terms, by_weekday(week.open_times, week.open_starts, number))
        for number, terms in enumerate(week.outlets[fields].tolist())
    ]
    options = week.options[["outlet", "mode", "minutes", "driving_cents", "carry"]].tolist()
    fields = ["key", "size", "weekly_cents", "routine", "first_option", "last_option"]
    households = []
    for key, size, weekly, routine, first, last in week.households[fields].tolist():
        free_times = by_weekday(week.free_times, week.free_starts, routine)
        trips = [Trip(outlets[outlet], *rest) for outlet, *rest in options[first:last]]
        for trip in trips:
            trip.sure_days = frozenset(
                d for d in range(7) if find_time(trip, free_times, d, 0, late)
            )
            needed = min(7 * size, weekly // max(trip.outlet.price, 1))
            trip.is_reliable = len(trip.sure_days) * trip.carry >= max(needed, 1)
        shops = [each for each in trips if not each.outlet.is_kitchen]
        prices = [each.outlet.price for each in shops if each.is_reliable]
        prices = prices or [each.outlet.price for each in shops if each.sure_days]
        meals = [each for each in trips if each.outlet.is_kitchen]
        households.append((key, size, weekly, free_times, shops, meals, min(prices, default=0)))
    kitchen = next((each for each in outlets if each.is_kitchen), None)
    return layout.assumptions, households, kitchen


class Household(mesa.Agent):
    def __init__(self, model, key, size, weekly, free_times, shops, meals, low_price):
        super().__init__(model)
        self.key, self.size, self.weekly, self.free_times = key, size, weekly, free_times
        self.shops, self.meals, self.low_price = shops, meals, low_price
        rules, price = model.rules, model.rules.supermarket_price_cents
        spread = rules.hour_value_spread * (2 * self.draw(Purpose.VALUE_OF_TIME) - 1)
        self.minute_value = rules.hour_value_cents / 60 * (1 + spread)
        self.payday = int(7 * self.draw(Purpose.PAYDAY))
        funds = max(weekly - 7 * size * price, 0) + weekly * self.payday // 7
        days = 1 + int(rules.pantry_days * self.draw(Purpose.FIRST_PANTRY))
        self.pantry = min(days * size, funds // price)
        self.pantry_cost, self.pantry_fuel, self.pantry_minutes = self.pantry * price, 0, 0.0
        change = price * self.draw(Purpose.SMALL_CHANGE)
        change += rules.small_shop_price_cents * self.draw(Purpose.MORE_CHANGE)
        self.money = funds - self.pantry_cost + int(change)
        self.avoids_kitchen_until = 0
        self.forget()

    def forget(self):
        self.missed = self.spent = self.minutes = self.wasted_trips = 0

    def draw(self, purpose):
        return shared_draw(self.model.town_seed, self.key, self.model.day, int(purpose))

    def is_covered(self, money, portions):
        days = 7 - (self.model.weekday - self.payday) % 7 + self.model.rules.low_pantry_days
        shortfall = max(7 * self.size * self.low_price - self.weekly, 0)
        return money - shortfall >= (days * self.size - portions) * self.low_price

    def is_within_means(self, price):
        return price <= self.low_price or 7 * self.size * price <= self.weekly

    def score(self, trip, wanted, least=1):
        """The price if money is short, the whole cost, and the portions."""
        price = trip.outlet.price
        portions = min(wanted, trip.carry, self.money // price if price else wanted)
        if not self.is_within_means(price):
            while portions and not self.is_covered(
                self.money - portions * price, self.pantry + portions
            ):
                portions -= 1
        if portions < least or price > self.model.rules.most_price_cents:
            return NOTHING, 0
        minutes = 2 * trip.minutes + trip.outlet.visit
        cost = price + (trip.fuel + minutes * self.minute_value) / portions
        return (0 if self.is_covered(self.money, self.pantry) else price, cost), portions

    def best_today(self, trips, wanted, least, to_beat):
        best = None
        for trip in trips:
            score, portions = self.score(trip, wanted, least)
            if score < to_beat:
                late = self.model.rules.late_work_minutes * self.draw(Purpose.END_OF_WORK)
                if times := find_time(trip, self.free_times, self.model.weekday, self.now, late):
                    to_beat, best = score, (score, trip, portions, times)
        return best

    def arrival(self, earliest, latest):
        slack = 0 if self.now else (latest - earliest) / 2 * self.draw(Purpose.SETTING_OUT)
        return earliest + slack

    def shop(self):
        rules, size = self.model.rules, self.size
        coming = self.model.coming_days[min(self.pantry // size, 7)]
        now_or_never, can_wait = [], []
        for trip in self.shops:
            is_sure = trip.is_reliable and not trip.sure_days.isdisjoint(coming)
            (
                can_wait if is_sure and self.is_within_means(trip.outlet.price) else now_or_never
            ).append(trip)
        room, is_low = (
            rules.pantry_days * size - self.pantry,
            self.pantry < rules.low_pantry_days * size,
        )
        best = self.best_today(
            *((self.shops, room, 1) if is_low else (now_or_never, room, size)), NOTHING
        )
        if not best:
            return False
        score, trip, portions, (earliest, latest, _) = best
        room = room if is_low else max(room, (rules.pantry_days - rules.low_pantry_days + 1) * size)
        if any(self.score(later, room)[0] < score for later in can_wait):
            return False
        minutes = 2 * trip.minutes + trip.outlet.visit
        self.now = self.arrival(earliest, latest) + minutes - trip.minutes
        self.money -= portions * trip.outlet.price
        self.pantry += portions
        self.pantry_cost += portions * trip.outlet.price
        self.pantry_fuel += trip.fuel
        self.pantry_minutes += minutes
        return True

    def consider_eating_out(self):
        rules, cooking = self.model.rules, NOTHING
        if self.pantry >= self.size:
            cost = self.pantry_cost + self.pantry_fuel + self.pantry_minutes * self.minute_value
            cost = cost / self.pantry + rules.cooking_minutes * self.minute_value / self.size
            price = 0 if self.is_covered(self.money, self.pantry) else self.low_price
            cooking = price, cost - rules.home_preference_cents
        if best := self.best_today(self.meals, self.size, self.size, cooking):
            _, trip, _, (earliest, latest, closes) = best
            order = self.arrival(earliest, latest), self.draw(Purpose.PLACE_IN_LINE), self.unique_id
            self.model.queue.append((*order, self, trip, closes))

    def run_errands(self):
        self.money += self.weekly * (self.model.weekday == self.payday)
        self.now, self.has_eaten, trips = 0.0, False, 0
        while trips < MOST_TRIPS and self.shop():
            trips += 1
        if self.meals and self.avoids_kitchen_until <= self.model.day:
            self.consider_eating_out()

    def eat_out(self, trip, wait):
        self.has_eaten = True
        self.money -= self.size * trip.outlet.price
        self.spent += self.size * trip.outlet.price + trip.fuel
        self.minutes += 2 * trip.minutes + wait + trip.outlet.visit

    def go_home_hungry(self, trip, wait):
        self.wasted_trips += 1
        self.spent += trip.fuel
        self.minutes += 2 * trip.minutes + wait
        days = self.model.rules.avoid_days * (0.5 + self.draw(Purpose.MEMORY))
        self.avoids_kitchen_until = self.model.day + 1 + int(days)

    def dine(self):
        if self.has_eaten:
            return
        portions = min(self.pantry, self.size)
        self.missed += self.size - portions
        if portions:
            cost, fuel = (
                each * portions // self.pantry for each in (self.pantry_cost, self.pantry_fuel)
            )
            fetching = self.pantry_minutes * portions / self.pantry
            self.pantry -= portions
            self.pantry_cost -= cost
            self.pantry_fuel -= fuel
            self.pantry_minutes -= fetching
            self.spent += cost + fuel
            self.minutes += fetching + self.model.rules.cooking_minutes * (
                0.5 + self.draw(Purpose.COOKING)
            )


class Town(mesa.Model):
    def __init__(self, rules, households, kitchen, town_seed):
        super().__init__()
        self.rules, self.kitchen, self.town_seed, self.day = rules, kitchen, town_seed, 0
        for each in households:
            Household(self, *each)

    def serve_the_queue(self):
        stock, free_at = self.kitchen.portions_a_day, [0.0] * self.kitchen.places
        for arrival, _, _, household, trip, closes in sorted(self.queue):
            wait = max(free_at[0] - arrival, 0.0)
            done = arrival + wait + self.kitchen.visit
            if stock < household.size:
                household.go_home_hungry(trip, 0.0)
            elif wait > self.rules.patience_minutes or (wait and done > closes):
                household.go_home_hungry(trip, min(wait, self.rules.patience_minutes))
            else:
                stock -= household.size
                heapreplace(free_at, done)
                household.eat_out(trip, wait)

    def step(self):
        self.weekday, self.queue = self.day % 7, []
        self.coming_days = [{(self.weekday + 1 + d) % 7 for d in range(n)} for n in range(8)]
        if self.day == WARM_UP_DAYS:
            self.agents.do("forget")
        self.agents.do("run_errands")
        if self.kitchen:
            self.serve_the_queue()
        self.agents.do("dine")
        self.day += 1


def run(inputs, luck):
    """Each household's missed dinners, spending, wasted trips and minutes."""
    town = Town(*inputs, int(luck.uniform("town") * 2**52))
    for _ in range(DAYS):
        town.step()
    return [(each.missed, each.spent, each.wasted_trips, each.minutes) for each in town.agents]
