"""Several proposals side by side, and the report that goes to a council."""

import json
import re
from functools import cache
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from labkit import LabError
from labkit.experiments.statistics.intervals import Verdict
from labkit.town import Proposal, compare
from labkit.town.files.exports import proposal_text
from labkit.town.results.dinner_cost import cents_a_dinner
from labkit.town.results.wording import Estimate, ranged
from labkit.views.town.shading import homes_by_outcome
from tests.cli.commands import labkit
from tests.town.hamlets import SITES, hamlets

VOUCHER = Proposal(name="Vouchers", voucher=[{"group": "low_income", "cents_a_week": 1500}])
BANK = Proposal(
    name="A <i>bank</i>", open=[{"service": "food_bank", "lat": SITES[1][0], "lon": SITES[1][1]}]
)
CLOSING = Proposal(name="Short hours", change=[{"outlet": "Market", "hours": "Mo 09:00-10:00"}])


@cache
def three():
    return compare(hamlets(), [BANK, VOUCHER, CLOSING], runs=40)


def test_each_option_has_the_figures_of_its_own_comparison():
    summary = three().summary
    assert summary["proposal"].to_list() == ["Doing nothing", BANK.name, "Vouchers", "Short hours"]
    alone = {e["measure"]: e for e in compare(hamlets(), BANK, runs=40).summary.to_dicts()}
    nothing, bank = summary.head(2).to_dicts()
    assert nothing["missed_dinners"] == alone["missed_dinners"]["original"]
    for measure, stem in (("food_minutes", "food_minutes_difference"), ("subsidy_cents",) * 2):
        figures = [bank[stem + end] for end in ("", "_low", "_high")]
        assert figures == [alone[measure][end] for end in ("difference", "low", "high")]
    assert bank["cents_a_dinner"] == pytest.approx(
        bank["subsidy_cents"] / -bank["missed_dinners_difference"]
    )
    assert summary["cents_a_dinner"].is_null().to_list() == [True, False, False, True]
    assert three().could_be_best == ["Vouchers"]
    assert three().answer.startswith("Of the 3 options, “Vouchers” does most for dinners. It means")


def test_when_every_option_harms_doing_nothing_wins():
    result = compare(hamlets(), [CLOSING, CLOSING], runs=10)
    assert list(result.comparisons) == ["Short hours", "Short hours (2)"]
    assert "none does better for missed dinners than doing nothing" in result.answer


def test_the_range_of_the_cost_of_a_dinner_is_that_of_the_worlds_true_ratios():
    rng = np.random.default_rng(0)
    gains, costs = rng.uniform(10, 50, (400, 1)), rng.uniform(800, 1200, (400, 1))
    runs = {"subsidy_cents": costs + np.zeros(2), "missed_dinners": -rng.normal(gains, 5, (400, 2))}
    effects = {"missed_dinners": SimpleNamespace(verdict=Verdict.LOWER)}
    result = SimpleNamespace(
        differences=runs.get, is_fixed=False, matched=SimpleNamespace(effects=effects)
    )
    _, *ends = cents_a_dinner(result)
    assert ends == pytest.approx(np.quantile(costs / gains, (0.05, 0.95)), rel=0.1)


def test_the_reports_evidence_is_that_of_check():
    ours, theirs = three().first.checks.checks, hamlets().check().checks
    assert ours["value"].to_list() == pytest.approx(theirs["value"].to_list())


def test_the_report_has_its_parts_in_order_and_keeps_names_as_text(tmp_path):
    three().report(path := tmp_path / "options.html", title="For the committee")
    page = path.read_text()
    headings = re.findall(r"<h[12][^>]*>(.*?)</h", page)
    assert headings == [
        "For the committee",
        "The options side by side",
        "Who gains and who loses",
        "How far to trust it",
        "Appendix",
    ]
    first = page.partition("<body")[2].partition("</section>")[0]
    for words in ("Which of 3 options", "How sure is this?", "Cost a week", "town-picture"):
        assert words in first
    for words in (
        "Doing nothing",
        "Cost for each dinner gained",
        "What to count next",
        "Today&#x27;s shops",
    ):
        assert words in page
    assert "<i>bank" not in page
    assert "<script" not in page


def test_the_command_takes_several_files_and_its_report_repeats_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hamlets().save("hamlets")
    (tmp_path / "bank.toml").write_text(proposal_text(BANK))
    (tmp_path / "free money.toml").write_text("[[voucher]]\ngroup = 'carless'\ncents_a_week = 500")
    asked = "town", "compare", "hamlets", "bank.toml", "free money.toml", "--runs", 10
    ran = labkit(*asked, "--json", "--out", "options.csv", "--report", "options.html")
    said, table = json.loads(ran.out), pl.read_csv("options.csv")
    assert list(said["comparisons"]) == [BANK.name, "Free Money"]
    assert table["missed_dinners"].to_list() == [each["missed_dinners"] for each in said["summary"]]
    assert "bank.toml &#x27;free money.toml&#x27;" in (tmp_path / "options.html").read_text()
    assert "end the name in .csv or .parquet" in labkit(*asked, "--out", "o.geojson").err
    assert "is read by this command" in labkit(*asked, "--report", "free money.toml").err


def test_a_proposal_that_does_not_fit_is_named():
    with pytest.raises(LabError, match=r"(?s)Gone.*no outlet"):
        compare(hamlets(), [BANK, Proposal(name="Gone", close=[{"outlet": "Nowhere"}])])
    with pytest.raises(LabError, match="Give from 1 to 12 proposals"):
        compare(hamlets(), [])


@pytest.mark.parametrize(
    ("figures", "text"),
    [
        ((25.9, 9.2, 51.2), "26 (10 to 50)"),
        ((67, 28, 124), "70 (30 to 120)"),
        ((5.6, 1, 13), "6 (1 to 13)"),
    ],
)
def test_a_mean_is_never_rounded_so_far_that_sums_look_wrong(figures, text):
    assert ranged(Estimate(*figures), "{:g}".format) == text


def test_the_first_page_of_a_cut_says_who_loses_and_what_its_saving_leaves_out(tmp_path):
    compare("example", Proposal(cut=[{"route": "1"}]), runs=40).report(tmp_path / "cut.html")
    first = (tmp_path / "cut.html").read_text().partition("<h1")[2].partition("</section>")[0]
    assert "Households clearly lose in “No car (assumed)”" in first
    assert "nor the other journeys that are lost" in first


def test_a_home_that_one_run_touched_is_not_coloured_by_its_mean():
    meals = Proposal(open=[{"service": "community_kitchen", "lat": 47.9955, "lon": -20.0148}])
    result = compare("example", meals, runs=12)
    dearer = (result.households["burden_cents_difference"] > 10).sum()
    shading = homes_by_outcome(result)
    counts = dict(zip(shading.legend, shading.counts(), strict=True))
    assert dearer > 10
    assert counts["Loses on average"] < dearer / 10
