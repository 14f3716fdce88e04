"""Models as people write them, with no thought of labkit unless they need its ``Observation``."""

import math
import random
from statistics import fmean

import ciw
import simpy

from labkit.experiments import Observation


def erlang_c_wait(arrivals, service, servers):
    load = arrivals / service
    queueing = load**servers / math.factorial(servers) / (1 - load / servers)
    chance = queueing / (queueing + sum(load**n / math.factorial(n) for n in range(servers)))
    return chance / (servers * service - arrivals)


def ciw_queue(servers: int = 2, arrivals: float = 1.2, seed: int = 0):
    ciw.seed(seed)
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(arrivals)],
        service_distributions=[ciw.dists.Exponential(1)],
        number_of_servers=[servers],
    )
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_time(400)
    return {
        "wait": fmean(r.waiting_time for r in simulation.get_all_records() if r.arrival_date > 30)
    }


def simpy_queue(servers: int = 2, arrivals: float = 1.2, triage: bool = False, until: float = 400):
    """Draws from the global ``random``, as SimPy's own examples do."""
    env, rows = simpy.Environment(), []
    desk = simpy.PriorityResource(env, servers)

    def customer(is_urgent, service):
        arrived = env.now
        with desk.request(priority=-(triage and is_urgent)) as turn:
            yield turn
            if arrived > 30:
                rows.append(
                    {"priority": "urgent" if is_urgent else "routine", "wait": env.now - arrived}
                )
            yield env.timeout(service)

    def source():
        while env.now < until:
            yield env.timeout(random.expovariate(arrivals))
            env.process(customer(random.random() < 0.3, random.expovariate(1)))

    env.process(source())
    env.run()
    return Observation({"wait": fmean(row["wait"] for row in rows)}, people=rows)


def clinic(rng, nurses: int = 2, arrivals_per_hour: float = 5.0):
    return {"wait": arrivals_per_hour / nurses * rng.gamma(9, 1 / 9), "wages": 30 * nurses}
