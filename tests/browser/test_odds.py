import re

import pytest
from playwright.sync_api import expect

from labkit.evening import Design, compare


@pytest.fixture(params=["app", "lab"])
def me(request, visit):
    """A visitor at the Odds, in each host."""
    host = request.getfixturevalue(request.param)
    if request.param == "app":
        me = visit(f"{host}evening")
        me.click("Odds")
    else:
        me = visit(host("03_how_sure.ipynb"))
        me.run_notebook()
    return me


def test_the_answer_refines_a_dot_replays_its_evening_and_the_front_loads_a_design(me):
    me.control("Evenings").select_option("25,000")
    me.control("Footpath").check()
    me.sees(re.compile(r"Over \d+ evenings"))
    me.control("Footpath").uncheck()  # while the first is still running
    me.control("Evenings").select_option("200")
    me.control("Later hours").check()
    result = compare(Design(late_hours=True), runs=200)
    me.sees(result.answer)

    dots = me.view.locator('.lab-chart:visible [aria-label*="; run: "]')
    expect(dots).to_have_count(200)
    run = int(dots.last.get_attribute("aria-label").rpartition(" ")[2])
    dots.last.click()
    me.click("Skip to the end")
    me.sees(result.replay(run).answer)

    me.click("Odds", "Best designs", "Try every mix of ideas")
    me.sees("Best: Shared Kitchen")
    me.view.locator('[aria-label*="design: Footpath;"]').click()
    expect(me.button("Start the trial")).to_be_visible()
    expect(me.control("Footpath")).to_be_checked()
    expect(me.control("Later hours")).not_to_be_checked()
