"""Labels for a chart's rows that wrap instead of being cut short, and that can be clicked."""

import re
from collections.abc import Sequence

import altair as alt

from labkit.views.kit.chart import INK

FONT_SIZE, LINE_HEIGHT, LETTER_WIDTH = 12, 14, 6.5
MAX_SHARE_OF_WIDTH, MAX_LETTERS = 0.34, 40
ROW = alt.Y("row:O", title=None, axis=alt.Axis(labels=False))  # counted from 0, at the top


def wrapped(label: str, width: int) -> list[str]:
    """Lines that leave most of a chart's width to its marks. A name breaks at its dots too."""
    most = max(10, min(MAX_LETTERS, int(width * MAX_SHARE_OF_WIDTH / LETTER_WIDTH)))
    lines = [""]
    for word in re.findall(rf"(?:[^\s._]|\.(?=\d)){{1,{most}}}[\s._]*|[._]+", label):
        if lines[-1] and len(lines[-1] + word.rstrip()) > most:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def row_step(labels: Sequence[str], width: int, least: int) -> int:
    """The height that each row needs."""
    lines = max((len(wrapped(each, width)) for each in labels), default=1)
    return max(least, LINE_HEIGHT * lines + 6)


def row_labels(labels: Sequence[str], width: int, ids: Sequence[str] = ()) -> alt.Chart:
    """A layer for a chart whose ``y`` is ``ROW``. With ``ids``, a click on a label picks it."""
    rows = [
        {"row": row, "name": label, "lines": wrapped(label, width), "id": ids[row] if ids else None}
        for row, label in enumerate(labels)
    ]
    layer: alt.Chart = (
        alt.Chart({"values": rows})
        .mark_text(
            align="right",
            baseline="middle",
            dx=-8,
            dy=alt.expr(f"{-LINE_HEIGHT / 2} * (datum.lines.length - 1)"),
            lineHeight=LINE_HEIGHT,
            fontSize=FONT_SIZE,
            color=INK,
            cursor="pointer" if ids else "default",
        )
        .encode(x=alt.value(0), y=ROW, text="lines:N", tooltip="name:N", description="name:N")
    )
    return layer
