"""The icon for each shape of tool, about 50 units wide and centred on (0, 0)."""

from functools import lru_cache

from labkit.views.kit.sketch import Sketch
from labkit.views.yard.parts import (
    BARK,
    CREAM,
    GOLD,
    INK,
    OWN,
    SLATE,
    blob,
    drawn,
    rod,
    shard,
    slab,
)

_HAFT = rod(BARK, 5, -17, 20, 11, -14)
_ICONS = {
    "pick": [_HAFT, shard(OWN, -14, -20, 4, -23, 16, -16, 23, -4, 24, 12, 14, -6, 4, -15)],
    "axe": [_HAFT, shard(OWN, 0, -17, 7, -23, 14, -14, 26, -9, 22, 3, 12, 8, 8, -5)],
    "sickle": [rod(BARK, 6, -16, 22, -7, 8), rod(OWN, 5, -7, 8, -12, -6, -5, -18, 9, -20, 20, -10)],
    "rod": [
        rod(OWN, 4, -20, 22, 2, -10, 18, -22),
        rod(SLATE, 1.5, 18, -22, 20, 6),
        blob("d9503c", 20, 9, 4),
    ],
    "net": [
        rod(BARK, 5, -20, 22, -2, 0),
        blob(OWN, 8, -9, 16),
        blob(CREAM, 8, -9, 12),
        rod(OWN, 1.5, -2, -15, 18, -3, 18, -15, -2, -3),
    ],
    "hammer": [_HAFT, shard(OWN, -5, -16, 4, -26, 25, -8, 16, 2)],
    "needle": [rod(BARK, 8, -16, 19, -6, 7), shard(OWN, -9, 4, 18, -24, 22, -20, -3, 10)],
    "frame": [
        rod(BARK, 5, -18, 20, -18, -16, 18, -16, 18, 20),
        slab(OWN, -14, -11, 14, 9),
        rod(CREAM, 1.5, -6, -11, -6, 9, 6, 9, 6, -11),
    ],
    "block": [shard(OWN, -25, -12, 20, -12, 20, -2, 8, 2, 14, 16, -14, 16, -8, 2)],
    "saw": [
        shard(OWN, -12, 6, 18, -22, 24, -16, 19, -7, 14, -7, 13, 0, 7, 0, 6, 7, -2, 16),
        rod(BARK, 7, -18, 8, -6, 20),
    ],
    "brush": [rod(BARK, 5, -18, 20, 4, -4), shard(OWN, -1, -6, 10, -20, 22, -23, 19, -10, 7, 1)],
    "coil": [
        blob(OWN, 0, -2, 19),
        blob(BARK, 0, -2, 13),
        blob(OWN, 0, -2, 11),
        blob(INK, 0, -2, 6),
        rod(OWN, 5, 12, 10, 21, 22),
    ],
    "torch": [
        rod(BARK, 6, -10, 22, 2, -2),
        shard(OWN, -7, -5, -4, -17, 2, -13, 10, -28, 16, -9, 9, 2),
        blob(GOLD, 4, -6, 5),
    ],
    "dial": [
        blob(OWN, 0, 0, 20),
        blob(CREAM, 0, 0, 15),
        shard("d9503c", -4, -3, 10, -10, 4, 3),
        shard(INK, -4, -3, -10, 10, 4, 3),
    ],
    "scroll": [
        slab(OWN, -20, -16, 20, 16),
        rod(BARK, 2, -14, 10, -6, -4, 4, 4, 10, -6),
        blob("d9503c", 11, -8, 4),
    ],
    "shield": [
        shard(BARK, -20, -20, 0, -24, 20, -20, 17, 9, 0, 24, -17, 9),
        shard(OWN, -15, -16, 0, -19, 15, -16, 13, 7, 0, 18, -13, 7),
        blob(GOLD, 0, -3, 5),
    ],
    "key": [
        blob(OWN, -11, 11, 11),
        blob(INK, -11, 11, 5),
        rod(OWN, 5, -4, 4, 17, -18, 23, -12),
        rod(OWN, 4, 9, -9, 14, -4),
    ],
    "case": [
        rod(BARK, 4, -8, -10, -8, -18, 8, -18, 8, -10),
        slab(OWN, -21, -11, 21, 18),
        slab("3f8f58", -9, 1, 9, 7),
        slab("3f8f58", -3, -5, 3, 13),
    ],
    "wand": [_HAFT, shard(OWN, 13, -28, 17, -20, 26, -16, 17, -12, 13, -3, 9, -12, 0, -16, 9, -20)],
    "drill": [
        slab(BARK, -20, 2, -11, 21),
        slab(OWN, -23, -13, 5, 5),
        shard(SLATE, 5, -11, 27, -4, 5, 3),
        blob(GOLD, -10, -4, 4),
    ],
}


@lru_cache(maxsize=256)
def icon(shape: str, colour: str) -> Sketch:
    return drawn(_ICONS[shape], colour)
