"""A neighbourhood's evening: can everybody get dinner and still meet in the courtyard?"""

from labkit.evening.comparison import Comparison, compare
from labkit.evening.definitions.content import Content
from labkit.evening.definitions.design import Design, Placement
from labkit.evening.definitions.roster import Resident, Roster
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.service import Service
from labkit.evening.files.packs import read_service
from labkit.evening.files.residents import read_residents
from labkit.evening.files.scenarios import read_scenario
from labkit.evening.trial import Trial

__all__ = [
    "Comparison",
    "Content",
    "Design",
    "Placement",
    "Resident",
    "Roster",
    "Scenario",
    "Service",
    "Trial",
    "compare",
    "read_residents",
    "read_scenario",
    "read_service",
]
