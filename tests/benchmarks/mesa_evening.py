"""The evening in Mesa: every agent is stepped each minute."""

from collections import deque

import mesa

from tests.benchmarks.peers import END, START, YARD, Block, Reasoning, Stall


class Counter(Stall):
    def __init__(self, town, figures):
        super().__init__(town, figures)
        self.queue, self.busy = deque(), 0

    def step(self, model):
        if not (self.queue and self.can_serve(model.minute)):
            return
        while self.queue and self.busy < self.slots:
            who = self.queue.popleft()
            if self.sell(who, model.block, model.minute):
                self.busy += 1
                who.start("served", self.duration)
                who.dined_out = who.dined_out or self.meal
                if self.meal and who.is_shopper:
                    who.call_housemates()
            else:
                who.errand = None
                who.wake()


class Neighbour(mesa.Agent, Reasoning):
    def __init__(self, model, resident, homes):
        super().__init__(model)
        self.move_in(model.town, resident, homes, model.counters)
        self.state, self.until, self.errand = "work", max(START, self.work_end), None

    def step(self):
        if self.until == self.model.minute:
            self.finish()
            self.until = None
            if self.model.minute < END:
                self.decide()

    def start(self, state, minutes=None):
        self.state, self.since = state, self.model.minute
        self.until = None if minutes is None else self.since + minutes

    def walk(self, place):
        self.start("walk", self.trip_to(place))
        self.place = place

    def wait(self, state="wait"):
        self.start(state, self.deadline(self.place) - self.model.minute if self.shift else None)

    def wake(self):
        self.until, self.model.unsettled = self.model.minute, True

    def call_housemates(self):
        for mate in self.home.members:
            if mate.state == "wait":
                mate.wake()

    def finish(self):
        state, now, self.state = self.state, self.model.minute, None
        if state == "work":
            self.home.wallet += self.town.s["wages"]["day_cents"]
            self.at_work = False
        elif state == "served":
            self.errand.busy -= 1
            self.fed_at, self.errand = (now, None) if self.errand.meal else (None, "carry")
        elif state == "cook":
            self.home.dinner = "ready"
            self.call_housemates()
        elif state == "eat":
            self.fed_at = now
        elif state == "shift":
            self.collect_wages(self.model.block, self.since)
        elif state == "yard":
            self.courtyard += max(0, now - max(self.since, self.town.s["courtyard"]["open"]))

    def decide(self):
        now = self.model.minute
        self.give_up_hopeless_shift(self.model.block, now)
        goal = self.home if self.errand == "carry" else self.errand
        if not goal and self.fed_at is None:
            goal = self.choose(now)
        if goal is None:
            self.idle(now)
        elif goal is not self.home:
            self.errand = goal
            self.queue_up() if self.place == goal.place else self.walk(goal.place)
        elif self.place != goal.place:
            self.walk(goal.place)
        else:
            self.see_to_dinner(now)

    def queue_up(self):
        self.errand.queue.append(self)
        self.tried.append(self.errand)
        self.start("queue")

    def see_to_dinner(self, now):
        home, cooking = self.home, self.town.cooking
        if self.errand == "carry":
            self.errand, home.dinner, home.fetcher = None, "raw", None
        if home.dinner == "ready":
            self.start("eat", cooking["eat_minutes"])
        elif home.dinner != "raw":
            self.wait()
        else:
            if now + cooking["cook_minutes"] <= self.deadline(home.place):
                home.dinner = self.model.block.draw(self.town.pot, len(home.members)) or "cooking"
            if home.dinner == "cooking":
                home.ready_at = now + cooking["cook_minutes"]
                self.start("cook", cooking["cook_minutes"])
            else:
                self.start("wait")
                self.call_housemates()

    def idle(self, now):
        place, post = self.idle_place(now), self.shift
        if post and now + self.trip_to(place) >= self.deadline(place):
            if self.place != post.place:
                self.walk(post.place)
            elif now < post.shift_start:
                self.wait()
            else:
                post.ready_at = now + self.town.s["wages"]["preparation_minutes"]
                self.start("shift", post.close - now)
        elif self.place != place:
            self.walk(place)
        elif place == YARD:
            self.start("yard", min(self.deadline(YARD), self.town.s["courtyard"]["close"]) - now)
        else:
            self.wait("rest" if self.fed_at else "wait")


class Evening(mesa.Model):
    def __init__(self, town):
        super().__init__(rng=0)
        self.town, self.minute, self.homes, self.unsettled = town, START, {}, False
        self.counters = [Counter(town, figures) for figures in town.outlets]
        self.block = Block(town, self.counters)
        for resident in town.residents:
            Neighbour(self, resident, self.homes)

    def step(self):
        is_due = self.town.design["collection"] and self.minute == self.town.s["collection"]["time"]
        if is_due and self.block.collect():
            for home in self.homes.values():
                if home.dinner == "bins":
                    home.dinner = "raw"
                    home.members[0].call_housemates()
        self.unsettled = True
        self.settle()
        if self.minute < END:
            for counter in self.counters:
                counter.step(self)
                self.settle()
        self.minute += 1

    def settle(self):
        """Those who were woken act in the same minute."""
        while self.unsettled:
            self.unsettled = False
            self.agents.do("step")


def run(town):
    model = Evening(town)
    while model.minute <= END:
        model.step()
    return {agent.id: agent.result for agent in model.agents}
