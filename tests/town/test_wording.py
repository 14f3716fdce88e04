"""How an unclear change in hunger is told."""

import re

import pytest

from labkit.experiments import matched
from labkit.town import Proposal, compare
from labkit.town.results.wording import hunger_sentence


@pytest.mark.parametrize("fixed", [False, True])
def test_the_range_of_an_unclear_change_does_not_stand_beside_todays_level(fixed):
    voucher = Proposal(voucher=[{"group": "low_income", "cents_a_week": 2}])
    first = compare("example", voucher, runs=4, fixed=fixed).sentences[0]
    assert "makes no clear difference to the dinners missed a week (" in first
    assert re.search(r"\. Today (about )?[\d.]+ are missed\.$", first)


@pytest.mark.parametrize(("dinners", "is_counted"), [(0.01, False), (10, True)])
def test_the_worlds_are_counted_only_for_a_change_of_half_a_dinner_or_more(dinners, is_counted):
    def town(lean: float = 0.0, is_changed: bool = False, luck=None):
        return 990 + is_changed * dinners * (lean + 0.1 * luck.normal("week"))

    result = matched(town, {}, {"is_changed": True}, across={"lean": (-1, 1)})
    said = hunger_sentence("It", result.effects["result"])
    assert said.startswith("It makes no clear difference")
    assert ("They fall" in said) == is_counted
