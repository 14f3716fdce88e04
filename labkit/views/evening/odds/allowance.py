"""How much work one request may ask for."""

from labkit.core.errors import LabError
from labkit.evening.setup import Setup

MOST_RESIDENT_EVENINGS = 2_000_000


def require_modest(setup: Setup, evenings: int) -> None:
    if (asked := evenings * len(setup.roster.residents)) > MOST_RESIDENT_EVENINGS:
        raise LabError(
            f"That is {asked:,} resident-evenings, and one request may have "
            f"{MOST_RESIDENT_EVENINGS:,}. Ask for fewer, or use `labkit sweep`."
        )
