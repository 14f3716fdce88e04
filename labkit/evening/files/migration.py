"""Moving a saved evening from the packs that it was made with to those installed now."""

from dataclasses import dataclass

from labkit.evening.definitions.content import Content
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.hours import START
from labkit.evening.files.saves import SavedGame


@dataclass(frozen=True, slots=True)
class Migration:
    """How the packs differ, what that does to the design, and the design that would result."""

    differences: list[str]
    effects: list[str]
    design: Design
    packs: dict[str, str]

    def applied_to(self, saved: SavedGame) -> SavedGame:
        """Return the migrated save. A changed design loses its undo history and its trial."""
        saved = saved.replace(setup=saved.setup.replace(design=self.design), packs=self.packs)
        return saved.replace(history=(), on_trial=False, minute=START) if self.effects else saved


def fingerprints(content: Content) -> dict[str, str]:
    return {pack.id: pack.fingerprint for pack in content.installed}


def plan_migration(saved: SavedGame, content: Content) -> Migration:
    then, now = saved.packs, fingerprints(content)
    differences = [
        f"{pack} was {'added' if pack not in then else 'changed' if pack in now else 'removed'}"
        for pack in sorted(then | now)
        if then.get(pack) != now.get(pack)
    ]
    design, effects = saved.setup.design, []
    for room, service in saved.setup.definitions.items():
        current = content.services.get(service.id)
        if service.id.partition(":")[0] in then | now and current != service:
            design = design.redefine(room, current) if current else design.clear(room)
            what = "takes its new definition" if current else "is taken out"
            effects.append(f"{service.name} in room {room} {what}")
    if effects and saved.on_trial:
        effects.append("the trial starts over")
    return Migration(differences, effects, design, now)
