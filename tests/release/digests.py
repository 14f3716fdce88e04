"""The first version of some rules has every digest. A later one has only those that it changed."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "fixtures" / "digests"


def stored(rules, version):
    files = (FOLDER / f"{rules}-{number}.json" for number in range(1, version + 1))
    return {name: each for path in files for name, each in json.loads(path.read_text()).items()}
