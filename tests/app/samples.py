from hashlib import sha256

from labkit.evening import Content, Design
from labkit.evening.definitions.roster import Resident, Roster
from labkit.evening.definitions.setup import Setup


def hard_to_compress(number):
    return sha256(str(number).encode()).hexdigest()[:24]


def crowd(count, name=hard_to_compress):
    """A footpath for so many residents of one's own."""
    residents = [
        Resident(id=f"r{n}", name=name(n), household=n // 3 + 1, work_end=1020)
        for n in range(count)
    ]
    scenario, roster = Content.shipped().scenario("courtyard"), Roster(residents=residents)
    return Setup(design=Design(footpath=True), scenario=scenario, roster=roster)
