"""A week of food access in a real place: who eats, at what cost, and where a service should go."""

from labkit.town.access import Access
from labkit.town.comparison import Comparison, compare
from labkit.town.definitions.proposal import Proposal, Service
from labkit.town.sites import Sites
from labkit.town.siting import best_sites
from labkit.town.town import Town

__all__ = ["Access", "Comparison", "Proposal", "Service", "Sites", "Town", "best_sites", "compare"]
