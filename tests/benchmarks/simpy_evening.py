"""The evening in SimPy: each resident is a process, and each counter a queue with a process."""

from collections import deque

import simpy

from tests.benchmarks.peers import END, START, YARD, Block, Reasoning, Stall

COLLECTION, PEOPLE, COUNTERS = 2, 3, 10**6  # within a minute, lower priorities go first


class Turn(simpy.Event):
    """A timeout with a priority, since the order within a minute decides ties."""

    def __init__(self, env, delay, priority):
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, priority, delay)


class Counter(Stall):
    def __init__(self, env, town, figures, index):
        super().__init__(town, figures)
        self.env, self.priority, self.queue, self.busy = env, COUNTERS + index, deque(), 0
        self.look_at(self.open)
        self.look_at(self.close)

    def look_at(self, minute):
        Turn(self.env, minute - self.env.now, self.priority).callbacks.append(self.admit)

    def admit(self, _event):
        now = self.env.now
        if now == END or not self.can_serve(now):
            return
        while self.queue and self.busy < self.slots:
            who = self.queue.popleft()
            who.is_served = self.sell(who, who.block, now)
            if who.is_served:
                self.busy += 1
                who.dined_out = who.dined_out or self.meal
                if self.meal and who.is_shopper:
                    who.call_housemates()
            who.wake(self.duration if who.is_served else 0)


class Neighbour(Reasoning):
    def __init__(self, env, block, rank):
        self.env, self.block, self.priority = env, block, PEOPLE + rank
        self.alarm, self.is_waiting = None, False

    def spend(self, minutes):
        return Turn(self.env, minutes, self.priority)

    def sleep(self):
        self.alarm = self.env.event()
        return self.alarm

    def wake(self, after=0):
        self.is_waiting = False
        self.spend(after).callbacks += self.alarm.callbacks

    def call_housemates(self):
        for mate in self.home.members:
            if mate.is_waiting:
                mate.wake()

    def walk(self, place):
        minutes, self.place = self.trip_to(place), place
        return self.spend(minutes)

    def wait(self):
        alarm = self.sleep()
        self.is_waiting = True
        if self.shift:
            reminder = self.spend(self.deadline(self.place) - self.env.now)
            reminder.callbacks.append(
                lambda _: self.is_waiting and self.alarm is alarm and self.wake()
            )
        return alarm

    def live(self):
        env = self.env
        yield self.spend(max(0, self.work_end - START))
        self.home.wallet += self.town.s["wages"]["day_cents"]
        self.at_work = False
        while env.now < END:
            self.give_up_hopeless_shift(self.block, env.now)
            goal = self.choose(env.now) if self.fed_at is None else None
            if goal is None:
                yield from self.idle()
            elif goal is not self.home:
                yield from self.visit(goal)
            elif self.place != goal.place:
                yield self.walk(goal.place)
            elif goal.dinner == "ready":
                yield self.spend(self.town.cooking["eat_minutes"])
                self.fed_at = env.now
            elif goal.dinner == "raw":
                yield from self.cook()
            else:
                yield self.wait()

    def visit(self, counter):
        env = self.env
        if self.place != counter.place:
            yield self.walk(counter.place)
        self.tried.append(counter)
        counter.queue.append(self)
        counter.look_at(env.now)
        yield self.sleep()
        if not self.is_served:
            return
        counter.busy -= 1
        if counter.queue:
            counter.look_at(env.now)
        if counter.meal:
            self.fed_at = env.now
        else:
            yield self.walk(self.home.place)
            self.home.dinner, self.home.fetcher = "raw", None
            self.give_up_hopeless_shift(self.block, env.now)
            yield from self.cook()

    def cook(self):
        home, minutes = self.home, self.town.cooking["cook_minutes"]
        if self.env.now + minutes <= self.deadline(home.place):
            home.dinner = self.block.draw(self.town.pot, len(home.members)) or "cooking"
        if home.dinner == "cooking":
            home.ready_at = self.env.now + minutes
            yield self.spend(minutes)
            home.dinner = "ready"
            self.call_housemates()
        else:
            self.call_housemates()
            yield self.spend(0)

    def idle(self):
        now, post, gathering = self.env.now, self.shift, self.town.s["courtyard"]
        place = self.idle_place(now)
        if post and now + self.trip_to(place) >= self.deadline(place):
            if self.place != post.place:
                yield self.walk(post.place)
            elif now < post.shift_start:
                yield self.wait()
            else:
                post.ready_at = now + self.town.s["wages"]["preparation_minutes"]
                post.look_at(now)
                post.look_at(post.ready_at)
                yield self.spend(post.close - now)
                self.collect_wages(self.block, now)
        elif self.place != place:
            yield self.walk(place)
        elif place == YARD:
            yield self.spend(min(self.deadline(YARD), gathering["close"]) - now)
            self.courtyard += max(0, self.env.now - max(now, gathering["open"]))
        else:
            yield self.wait() if self.shift or not self.fed_at else self.sleep()


def collection(env, town, block, homes):
    yield Turn(env, town.s["collection"]["time"] - START, COLLECTION)
    if block.collect():
        for home in homes.values():
            if home.dinner == "bins":
                home.dinner = "raw"
                home.members[0].call_housemates()


def run(town):
    env, homes, people = simpy.Environment(START), {}, []
    counters = [Counter(env, town, figures, n) for n, figures in enumerate(town.outlets)]
    block = Block(town, counters)
    for rank, resident in enumerate(town.residents):
        people.append(Neighbour(env, block, rank))
        people[-1].move_in(town, resident, homes, counters)
        env.process(people[-1].live())
    if town.design["collection"]:
        env.process(collection(env, town, block, homes))
    env.run(END + 1)
    return {person.id: person.result for person in people}
