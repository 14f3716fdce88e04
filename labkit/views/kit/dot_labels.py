"""Where the labels of a scatter chart fit without covering a dot or each other."""

from collections.abc import Sequence

LETTER_WIDTH, LINE_HEIGHT, RADIUS = 6.5, 13, 8


def free_sides(dots: Sequence[Sequence[float]], labels: Sequence[str], width: float) -> list[int]:
    """For each dot at ``(x, y)`` pixels: 1 for its right, -1 for its left, or 0 for no label."""
    taken, sides = [(x - RADIUS, x + RADIUS, y) for x, y in dots], []

    def is_free(left: float, right: float, y: float) -> bool:
        hits = (
            left < end and start < right and abs(y - at) < LINE_HEIGHT for start, end, at in taken
        )
        return left >= 0 and right <= width and not any(hits)

    for (x, y), label in zip(dots, labels, strict=True):
        reach = RADIUS + LETTER_WIDTH * len(label)
        places = {1: (x + RADIUS, x + reach, y), -1: (x - reach, x - RADIUS, y)}
        sides.append(next((side for side, at in places.items() if label and is_free(*at)), 0))
        taken += [places[sides[-1]]] if sides[-1] else []
    return sides
