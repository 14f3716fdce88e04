"""A five-state baker with 40 items, and the closed form of a wait."""

import numpy as np

from tests.workshop.samples import BAKER, write

# Kind, price, reluctance, and seconds to level up and to destroy.
GOODS = [(f"loaf_{n}", 5 * n, 1 + n % 4 / 2, 10 + 2 * n, 30 * n) for n in range(1, 41)]
HEADER = ("kind", "price", "reluctance", "level_up_seconds", "destroy_seconds")
GOODS_CSV = "\n".join(",".join(map(str, row)) for row in [HEADER, *GOODS])


def bakery(folder):
    write(folder, "tinkerer", BAKER)
    (folder / "workshop/items.csv").write_text(GOODS_CSV)
    return folder


def mean_wait(character, work, reluctance=1):
    """From a first spell that is not stretched, for work that fits into any working spell.

    The time from each idle state to work is its own length, plus that of whatever follows it.
    """
    states = character.states
    idle = [name for name in states if not states[name].works]
    stretch = {name: reluctance if states[name].procrastinates else 1 for name in states}
    weights = {a: {b: w * stretch[b] for b, w in states[a].next.items()} for a in idle}
    chain = [[weights[a].get(b, 0) / sum(weights[a].values()) for b in idle] for a in idle]
    lengths = [np.mean(states[name].seconds) * stretch[name] for name in idle]
    times = np.linalg.solve(np.eye(len(idle)) - chain, lengths)
    return times[idle.index(character.start)] + work
