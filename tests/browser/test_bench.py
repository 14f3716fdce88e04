import re

from playwright.sync_api import expect

from tests.cli.test_balance import PROMISE
from tests.workshop.samples import write


def test_a_weight_changes_the_chart_and_breaks_a_promise(app, visit, tmp_path):
    folder = write(tmp_path / "home/content", "items", "items.moon_ball.level_up_seconds = 100")
    (folder / "promises.toml").write_text(PROMISE.format(seconds=700, runs=1000))
    me = visit(f"{app}balance", reduced_motion="reduce")
    me.sees("Promises: 1 of 1 kept")
    dots = me.view.locator('.lab-chart [aria-label*="row: Practice ball"]')
    expect(dots).to_have_count(1)
    me.type("Then working", "0")
    me.sees("Promises: 0 of 1 kept")
    me.sees("100 runs")
    me.sees(re.compile(r"is back in [\d.]+ min, up from"))
    expect(dots).to_have_count(2)
    today, changed = (dots.nth(n).bounding_box()["x"] for n in range(2))
    assert changed > today
