"""The town's messages name the command's options and files. On screen, they name its controls."""

import re

OPTIONS = {
    "area": "Only this area",
    "count": "Number of households",
    "column": "Columns",
    "encoding": "Text encoding",
}
_ON_SCREEN = {
    r"with --outlets or as rows of outlets\.csv": "under Place",
    r"in outlets\.csv": "under Place",
    r"with --households": "with the command `labkit town import`",
    r"To map: --column 'FIELD=HEADER'": "Name it in --column, as FIELD=HEADER.",
    **{rf"--{name}( W,S,E,N| cp1251)?": f"“{label}”" for name, label in OPTIONS.items()},
}


def on_screen(message: str) -> str:
    for pattern, words in _ON_SCREEN.items():
        message = re.sub(pattern, words, message)
    return message
