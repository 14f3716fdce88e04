import pytest

from labkit.evening.rules.version import RULES as EVENING
from labkit.tools.rules.version import RULES as TOOLS
from labkit.town.rules.version import RULES as TOWN
from labkit.workshop.rules.version import RULES as WORKSHOP
from tests.release.cases import CASES, digest, results
from tests.release.digests import stored

VERSIONS = {
    "evening": EVENING.version,
    "workshop": WORKSHOP.version,
    "tools": TOOLS.version,
    "town": TOWN.version,
    "promises": 1,
}


@pytest.mark.parametrize("rules", CASES)
def test_the_rules_give_what_their_version_has_always_given(rules):
    """After a deliberate change, raise the rules' version and run ``python -m tests.release``."""
    digests = {name: digest(result) for name, result in results(rules).items()}
    assert digests == stored(rules, VERSIONS[rules])
