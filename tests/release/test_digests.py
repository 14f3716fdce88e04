import pytest

from tests.release.cases import CASES, digest, results
from tests.release.digests import stored


@pytest.mark.parametrize("rules", CASES)
def test_the_rules_give_what_their_version_has_always_given(rules):
    """After a deliberate change, raise the rules' version and run ``python -m tests.release``."""
    digests = {name: digest(result) for name, result in results(rules).items()}
    assert digests == stored(rules, 1)
