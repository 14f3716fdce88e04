"""The saved work of the explorer, for every model that it has been opened on."""

from typing import Literal

from pydantic import Field, JsonValue

from labkit.core.authored import Authored
from labkit.core.fields import Whole
from labkit.core.units import listed
from labkit.promises.terms import Terms
from labkit.storage.saves import Saved

RUNS = (20, 200, 2_000, 20_000)
MAX_PINS, MAX_PROMISES, MAX_NAMED = 12, 50, 4

# The values that differ from the model's own, by name. A choice is stored as its label.
Stored = dict[str, JsonValue]


class Work(Authored):
    """Ranges are kept as they were typed. Where they are None, the explorer suggests some."""

    original: Stored = Field(default_factory=dict)
    design: Stored = Field(default_factory=dict)
    pins: tuple[Stored, ...] = Field(default=(), max_length=MAX_PINS)
    outcome: str | None = None
    better: dict[str, Literal["higher", "lower"]] = Field(default_factory=dict)
    cost: str | None = None
    runs: Whole = Field(default=200, ge=1, le=max(RUNS))
    swept: dict[str, str] | None = Field(default=None, max_length=2)
    uncertain: dict[str, str] | None = None
    promises: tuple[Terms, ...] = Field(default=(), max_length=MAX_PROMISES)

    @property
    def description(self) -> str:
        parts = [f"{name} {value}" for name, value in self.design.items()]
        counts = {"pinned": len(self.pins), "promised": len(self.promises)}
        parts += [f"{count} {what}" for what, count in counts.items() if count]
        return listed(parts or ["no change"], MAX_NAMED)


class SavedExplorations(Saved):
    FORMAT = "labkit.explorer"

    models: dict[str, Work] = Field(description="By each model's key. The latest comes last.")

    @property
    def description(self) -> str:
        latest = list(self.models.items())[-2:]
        described = (f"{key.rpartition(':')[2].strip()}: {e.description}" for key, e in latest)
        return "; ".join(described) or "No change"
