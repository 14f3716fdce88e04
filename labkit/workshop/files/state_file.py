"""``workshop-state.yaml``: its ``familiar:`` block lets another program follow or seed Pip."""

from pathlib import Path
from typing import Any
from zlib import crc32

from labkit.core.authored import Authored
from labkit.core.errors import InputError
from labkit.core.fields import Name, VersionOne
from labkit.importing.yaml_files import read_yaml, with_blocks
from labkit.storage.atomic import write_output
from labkit.workshop.definitions.familiar import PipState
from labkit.workshop.definitions.fields import Mood, RoomPoint
from labkit.workshop.inhabitants import PipNow
from labkit.workshop.rules import mind
from labkit.workshop.rules.state import Waypoint, World

NAME = "workshop-state.yaml"


class Seed(Authored):
    """Whatever is left out stays as it is."""

    name: Name | None = None
    state: PipState | None = None
    position: RoomPoint | None = None
    mood_mirror: Mood | None = None

    @property
    def checksum(self) -> int:
        return crc32(self.model_dump_json().encode())


class Signature(Authored):
    """By its checksum, labkit tells its own writing from another program's."""

    version: VersionOne = 1
    checksum: int | None = None


class _Blocks(Authored):
    familiar: Seed = Seed()
    labkit: Signature = Signature()


def _document(path: Path) -> dict[str, Any]:
    document = read_yaml(path)
    if not isinstance(document, dict | None):
        raise InputError(str(path), "is not a set of named blocks, such as familiar:.")
    return document or {}


def read_seed(path: Path) -> tuple[Seed, bool]:
    """Read the ``familiar:`` block, and whether it is unchanged since labkit wrote it."""
    ours = {key: each for key, each in _document(path).items() if key in _Blocks.model_fields}
    blocks = _Blocks.from_data(ours, source=str(path))
    return blocks.familiar, blocks.labkit.checksum == blocks.familiar.checksum


def apply_seed(world: World, seed: Seed) -> None:
    pip = world.pip
    pip.name, pip.mood_mirror = seed.name or pip.name, seed.mood_mirror or pip.mood_mirror
    if seed.position:
        pip.route = (Waypoint(world.now, *seed.position),)
    if seed.position or seed.state:
        mind.enter(world, seed.state or pip.state)


def write_state(path: Path, pip: PipNow) -> None:
    """Write Pip's state to the file, keeping any blocks that other programs put there."""
    x, y, z = (round(each, 2) for each in pip.position)
    within = (min(max(x, -5), 5), min(max(y, 0), 3), min(max(z, -2), 2))
    seed = Seed(name=pip.name, state=pip.state, position=within, mood_mirror=pip.mood_mirror)
    blocks = _Blocks(familiar=seed, labkit=Signature(checksum=seed.checksum))
    if path.exists():
        _document(path)  # a file that cannot be read is not overwritten
    write_output(path, with_blocks(path, blocks.model_dump(mode="json")).encode(), overwrite=True)
