"""The drawing for each shape of task, about 70 units wide with its base at (0, 0)."""

from functools import lru_cache

from labkit.views.kit.sketch import Sketch
from labkit.views.yard.parts import (
    BARK,
    CREAM,
    GOLD,
    INK,
    LEAF,
    OWN,
    SLATE,
    STONE,
    WOOD,
    Part,
    blob,
    drawn,
    rod,
    shard,
    slab,
)

_BOULDER = [
    shard(SLATE, -34, 0, -27, -27, -6, -43, 19, -37, 35, -11, 31, 2),
    shard(STONE, -30, -6, -26, -27, -6, -42, 17, -36, 6, -14),
]
_POSTS = [rod(WOOD, 7, x, 0, x, -34) for x in (-32, 0, 32)]
_WALL = [slab("d9a984", -42, -42, 42, 0), slab("a9744a", -46, -48, 46, -41)]
_MOUTH = [
    blob(SLATE, 0, -26, 40, 36),
    slab(SLATE, -40, -26, 40, 4),
    blob(INK, 0, -20, 26, 28),
    slab(INK, -26, -20, 26, 4),
]
_STONE = [
    shard(SLATE, -19, 0, -16, -52, -2, -66, 15, -56, 20, 0),
    shard(STONE, -16, -2, -14, -51, -2, -63, 4, -2),
]
_RING = [
    slab(STONE, -26, -22, 26, -2),
    blob(STONE, 0, -2, 26, 8),
    blob(SLATE, 0, -22, 26, 9),
    blob(INK, 0, -22, 20, 6),
]
_STAR = (0, -50, 8, -30, 27, -28, 12, -16, 16, -2, 0, -10, -16, -2, -12, -16, -27, -28, -8, -30)
_SIGN = [rod(BARK, 6, 0, 0, 0, -54)]


def _pest(x: float, y: float) -> list[Part]:
    tail, ear = rod("d9a0a8", 2, x + 11, y, x + 22, y - 7), blob("d9a0a8", x - 6, y - 9, 4)
    return [tail, ear, blob(OWN, x, y, 13, 8), blob(CREAM, x - 8, y - 2, 1.8)]


def _stalk(x: float, y: float) -> list[Part]:
    return [rod("5d8f58", 3, x, y, x + 3, y - 26), blob(OWN, x + 3, y - 29, 5.5)]


_PROPS: dict[str, list[Part]] = {
    "rock": [*_BOULDER, blob(STONE, 38, 0, 8, 6)],
    "vein": [
        *_BOULDER,
        *(
            shard(OWN, x, y, x + 6, y - 12, x + 13, y - 2, x + 7, y + 4)
            for x, y in ((-21, -12), (-5, -25), (11, -10))
        ),
    ],
    "tree": [
        shard(BARK, -8, 0, -5, -50, 5, -50, 9, 0),
        blob(OWN, -20, -54, 24),
        blob(OWN, 20, -56, 24),
        blob(OWN, 0, -76, 28),
        blob("b5d68a", -10, -84, 10, 7),
    ],
    "reeds": [
        part
        for x, y in ((-26, -4), (-9, -8), (10, -6), (26, -3), (-17, 5), (1, 4), (18, 6))
        for part in _stalk(x, y)
    ],
    "ripples": [
        blob("c4e6ee", 0, -6, 32, 13),
        blob("74b4cf", 0, -6, 27, 10),
        blob("f08a4b", 0, -20, 13, 6),
        shard("f08a4b", 10, -20, 22, -29, 21, -13),
        blob(INK, -7, -21, 1.5),
    ],
    "fence": [
        _POSTS[0],
        _POSTS[2],
        rod(WOOD, 7, 0, 0, 9, -30),
        rod(BARK, 5, -32, -25, -4, -3),
        rod(BARK, 5, 14, 3, 38, -2),
    ],
    "bridge": [
        rod(BARK, 7, -44, 4, -44, -26),
        rod(BARK, 7, 44, 4, 44, -26),
        slab(WOOD, -48, -14, -26, 6),
        shard(WOOD, 48, -14, 28, -14, 18, 10, 48, 6),
    ],
    "wall": [
        *_WALL,
        blob(GOLD, -21, -27, 9),
        shard(LEAF, -42, 0, -18, -15, 4, -6, 4, 0),
        blob("d9503c", 34, -3, 7, 8),
    ],
    "statue": [
        slab(BARK, -20, -22, 20, 0),
        blob(WOOD, 0, -38, 16, 22),
        shard(WOOD, -15, -48, -13, -66, 0, -55, 13, -66, 15, -48),
        *(p for x in (-7, 7) for p in (blob(CREAM, x, -46, 6), blob(INK, x, -46, 2.5))),
    ],
    "pests": [*_pest(-17, -8), *_pest(15, -22), *_pest(16, -2)],
    "cave": _MOUTH,
    "ledge": [
        shard(SLATE, -36, 4, -30, -50, -40, -62, 34, -66, 30, -40, 38, 4),
        slab(LEAF, -40, -68, 35, -60),
        rod(STONE, 4, -16, -18, -4, -20),
        rod(STONE, 4, 6, -40, 18, -38),
    ],
    "signpost": [*_SIGN, shard(WOOD, -18, -54, 16, -46, 24, -35, 11, -31, -22, -39)],
    "menhir": [*_STONE, rod(INK, 3, -5, -46, 6, -38, -5, -30, 6, -22)],
    "gate": [
        *_MOUTH,
        *(rod(GOLD, 3, x, 2, x, -40 + abs(x) / 2) for x in (-18, -6, 6, 18)),
        blob(GOLD, 0, -16, 7),
    ],
    "crater": [
        blob(BARK, 0, -6, 44, 16),
        blob(INK, 0, -7, 34, 11),
        shard("c9a6ff", *_STAR),
        blob(CREAM, 0, -22, 6),
    ],
    "wheel": [
        blob(SLATE, 0, -30, 21),
        blob(STONE, 0, -30, 16),
        rod(BARK, 6, -18, 0, 0, -30, 18, 0),
        rod(INK, 3, 0, -30, 14, -40, 24, -40),
    ],
    "tent": [
        shard(CREAM, -40, 0, 0, -54, 40, 0),
        shard(BARK, -11, 0, 0, -22, 11, 0),
        slab("3f8f58", -8, -35, 8, -30),
        slab("3f8f58", -2.5, -41, 2.5, -24),
    ],
    "stakes": [
        rod(CREAM, 1.5, -26, -16, 4, -24, 28, -12),
        *(
            p
            for x, y in ((-26, 0), (4, -8), (28, 4))
            for p in (
                rod(WOOD, 4, x, y, x, y - 28),
                shard("d9503c", x, y - 30, x + 13, y - 25, x, y - 20),
            )
        ),
    ],
    "well": [*_RING, shard(SLATE, -34, -18, -20, -36, 36, -26, 24, -12)],
}

# How a one-off task looks after it is done.
_DONE: dict[str, list[Part]] = {
    "fence": [rod(BARK, 5, -38, -25, 38, -25), rod(BARK, 5, -38, -11, 38, -11), *_POSTS],
    "bridge": [
        slab(WOOD, -50, -14, 50, 8),
        *(rod(BARK, 1.5, x, -14, x, 8) for x in range(-36, 50, 14)),
        rod(BARK, 4, -46, -14, -46, -34, 0, -40, 46, -34, 46, -14),
    ],
    "cave": [*_MOUTH, blob("c9683f", 0, -16, 19), blob(GOLD, 0, -14, 10)],
    "ledge": [*_PROPS["ledge"], rod(CREAM, 3, 0, -62, 3, -30, -1, 2)],
    "menhir": [*_STONE, rod(OWN, 5, -5, -46, 6, -38, -5, -30, 6, -22)],
    "gate": [*_MOUTH, blob("c9a6ff", 0, -14, 14)],
    "signpost": [*_SIGN, shard(WOOD, -20, -54, 16, -54, 27, -45, 16, -36, -20, -36)],
    "well": [
        *_RING,
        rod(BARK, 4, -23, -22, -23, -52, 23, -52, 23, -22),
        shard("b4492d", -32, -50, 0, -68, 32, -50),
    ],
    "pests": [blob(CREAM, 0, -4, 5)],
}
_USUAL_COLOURS = {"tree": "8fbf66", "reeds": "7fa8e0", "pests": "8a7a70"}


@lru_cache(maxsize=512)
def prop(shape: str, colour: str | None, *, is_done: bool) -> Sketch:
    parts = _DONE.get(shape, _PROPS[shape]) if is_done else _PROPS[shape]
    return drawn(parts, colour or _USUAL_COLOURS.get(shape, GOLD))
