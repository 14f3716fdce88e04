"""``python -m tests.release RULES VERSION`` stores what a new version of some rules changes."""

import json
import sys

from tests.release.cases import digest, results
from tests.release.digests import FOLDER, stored

rules, version = sys.argv[1], int(sys.argv[2])
before = stored(rules, version - 1)
now = {name: digest(result) for name, result in results(rules).items()}
changed = {name: each for name, each in now.items() if each != before.get(name)}
with (FOLDER / f"{rules}-{version}.json").open("x") as file:  # a stored version is never replaced
    print(json.dumps(changed, indent=0), file=file)
print(f"{len(changed)} of {len(now)} cases differ from the version before.")
