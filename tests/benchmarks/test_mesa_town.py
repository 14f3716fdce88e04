"""A second implementation of the week must give every household the same result."""

import numpy as np
import pytest

from labkit.core.luck import Luck
from labkit.town import Proposal, Town
from labkit.town.rules.layout import Layout
from labkit.town.rules.measures import MISSED, household_outcomes
from tests.benchmarks import mesa_town
from tests.town.samples import ESTATE, kitchen

CASES = {
    "today": (Proposal(), {}),
    "a cheap kitchen": (kitchen(**ESTATE, price_cents=200), {}),
    "a long queue": (kitchen(**ESTATE, price_cents=0, places=1, portions_a_day=500), {}),
    "a dear kitchen and little money": (
        kitchen(**ESTATE, price_cents=450, hours="Mo-Su 11:00-14:00,17:00-19:00"),
        {"least_money_cents": 900, "home_preference_cents": 0, "low_pantry_days": 3},
    ),
    "short hours": (
        kitchen(**ESTATE).replace(
            change=[{"outlet": "Granary Foods", "hours": "We,Sa 09:00-16:00"}]
        ),
        {"carry_on_foot": 6, "pantry_days": 6},
    ),
}


@pytest.mark.parametrize(("proposal", "assumed"), CASES.values(), ids=CASES)
def test_mesa_gives_each_household_the_same_week(proposal, assumed):
    town = Town.load("example")
    layout = Layout.of(town, town.settings.assumptions.replace(**assumed), proposal)
    inputs = mesa_town.inputs_of(layout)
    for luck in (Luck(0), Luck(7, 3)):
        week = layout.play(luck)
        ours, theirs = household_outcomes(layout, week), np.array(mesa_town.run(inputs, luck)).T
        assert ours[MISSED].tolist() == theirs[0].tolist()
        assert ours["spending_cents"].tolist() == theirs[1].tolist()
        assert week.households["wasted_trips"].tolist() == theirs[2].tolist()
        assert ours["food_minutes"] == pytest.approx(theirs[3], abs=1e-9)
        assert theirs[0].any(), "somebody misses a dinner"
        assert week.households["meals_out"].any() == bool(proposal.open)
