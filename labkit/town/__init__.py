"""A week of food access in a real place: who eats, at what cost, and where a service should go."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labkit.town.access import Access
    from labkit.town.comparison import Comparison, compare
    from labkit.town.definitions.proposal import Proposal, Service
    from labkit.town.sites import Sites
    from labkit.town.siting import best_sites
    from labkit.town.town import Town

__all__ = ["Access", "Comparison", "Proposal", "Service", "Sites", "Town", "best_sites", "compare"]

# Each is imported when it is first used, so that reading a save does not load Numba.
_MODULES = {
    "Access": "access",
    "Comparison": "comparison",
    "Proposal": "definitions.proposal",
    "Service": "definitions.proposal",
    "Sites": "sites",
    "Town": "town",
    "best_sites": "siting",
    "compare": "comparison",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
