import numpy as np
import pytest

from labkit import LabError
from labkit.balance import ask, figures, outdone_tools, tune
from labkit.balance.questions import QUESTIONS
from labkit.experiments import Luck
from labkit.tools import Yard
from labkit.tools import model as tools
from labkit.workshop import Content, Workshop
from labkit.workshop.model import familiar, tinkerer
from tests.balance.samples import bakery, mean_wait
from tests.tools.samples import given, rich, wear_out
from tests.workshop.samples import content

SHIPPED = Content.shipped()
JOKES_SLOW_HIM = content(tinkerer={"feelings": {"joke": {"mood": "grumpy", "seconds": 400}}})


def agrees(values, expected):
    return abs(np.mean(values) - expected) < 3 * np.std(values) / len(values) ** 0.5


def test_the_closed_form_is_what_pencil_and_paper_give():
    assert mean_wait(SHIPPED.tinkerer, 60) == pytest.approx(60 + (40 + 0.7 * 225) / (1 - 0.7 / 4))


@pytest.mark.parametrize("reluctance", [1, 2])
def test_the_mean_wait_agrees_with_the_closed_form(reluctance):
    case = tinkerer.TinkererParams(content=SHIPPED, reluctance=reluctance)
    waits = [tinkerer.wait_seconds(case, Luck(0, run)) for run in range(3000)]
    assert agrees(waits, mean_wait(SHIPPED.tinkerer, 60, reluctance))
    assert not agrees(waits, 1.1 * mean_wait(SHIPPED.tinkerer, 60, reluctance))


def test_each_of_a_bakers_40_items_waits_as_the_closed_form_says(tmp_path):
    own = Content.load(bakery(tmp_path))
    rows = ask("waits", content=tmp_path, runs=100).summary.to_dicts()
    assert (len(own.tinkerer.states), len(rows)) == (5, 41)
    for row, kind in zip(rows[1:], own.items.items.values(), strict=True):
        expected = mean_wait(own.tinkerer, kind.level_up_seconds, kind.reluctance)
        assert row["measure"] == kind.name
        assert abs(row["changed"] - expected) < row["changed_high"] - row["changed_low"]


@pytest.mark.parametrize("played", [SHIPPED, JOKES_SLOW_HIM], ids=["shipped", "jokes slow him"])
@pytest.mark.parametrize(("item", "task"), [("muddy_boot", "destroy"), ("old_racket", "level_up")])
def test_a_wait_is_the_playable_workshops_to_the_millisecond(played, item, task):
    case = tinkerer.TinkererParams(content=played, item=item, task=task)
    for seed in range(8):
        shop = Workshop.new(seed=seed, content=played)
        shop.unlock()
        shop.drop_off(item, task)
        shop.advance(tinkerer.wait_seconds(case, Luck(seed)) - 0.001)
        assert shop.done_tray == []
        shop.advance(0.001)
        assert shop.done_tray == [item]


def test_visits_bring_home_what_they_do_in_the_playable_workshop():
    slow, counts = tune({"items.old_racket.level_up_seconds": 14_000}), set()
    case = tinkerer.TinkererParams(content=slow, item="old_racket", days=1)
    for seed in range(3):
        shop = Workshop.new(seed=seed, content=slow)
        shop.unlock()
        for hours in (6, 6, 12):
            if not shop.queue:
                shop.drop_off("old_racket", "level_up")
            shop.go_away(hours * 3600)
            for item in shop.done_tray:
                shop.collect(item)
        counts.add(done := shop.item_levels["old_racket"] - 1)
        assert tinkerer.commissions_per_day(case, Luck(seed)) == done
    assert min(counts) < 3


def test_quick_items_are_limited_by_visits_and_places_alone():
    answer = ask("visits", {"item": "practice_ball", "visits_per_day": 4, "days": 1}, runs=2)
    assert answer.summary.select("original", "changed").rows() == [(3, 4), (9, 12)]


def test_a_tireless_worker_is_slowed_by_just_the_queue_and_the_tools():
    tireless = {"start": "working", "states": {"working": {"next": {"working": 1}}}}
    answer = ask("delays", content=content(tinkerer=tireless), runs=2)
    waits = dict(answer.summary.select("measure", "changed").rows())
    assert (waits["As it is"], waits["Last in a queue of 4"]) == (60, 240)
    assert (waits["Bench tools at 25%"], waits["Bench tools broken"]) == (80, 120)
    assert waits["Reluctance 3"] == 45 + (60 - 45 * 0.75)  # uncertain for a while


def test_pips_time_is_the_playable_workshops():
    case = familiar.FamiliarParams(content=SHIPPED, minutes=20)
    for seed in range(4):
        shop, arrives = Workshop.new(seed=seed), familiar.arrival_ms(case, Luck(seed)) / 1000
        shop.advance(arrives)
        shop.open_view()
        shop.advance(1200)
        spans = shop.timeline.filter(who="familiar").select("state", "start", "end").rows()
        seen = [(state, end - max(start, arrives)) for state, start, end in spans if end >= arrives]
        measures = familiar.time_use(case, Luck(seed))
        asleep = sum(length for state, length in seen if state == "sleeping")
        assert measures["sleeping_share"] == pytest.approx(asleep / 1200)
        assert measures["longest_lull_seconds"] == pytest.approx(max(n for _, n in seen))
        first = familiar.first_change(case, Luck(seed))["first_change_seconds"]
        assert first == pytest.approx(seen[0][1])


def test_a_tools_life_is_the_playable_yards():
    case = tools.ToolParams(content=SHIPPED, material="wood")
    for seed in range(4):
        uses = wear_out(Yard.new(seed=seed), "pickaxe")
        life = tools.first_life(case, Luck(seed))
        assert life["life_uses"] == len(uses)
        assert life["cost_per_use"] == (6 + 3 * 2) / len(uses)


def test_repair_and_replacement_cost_what_the_forecast_says():
    steady = tune({"rules.wear_spread": 0})
    yard = rich(of=steady.tools)
    patched = 2 / (0.5 * 0.88 * 150)  # one fibre, for half of what is left of it
    rows = ask("repairs", {"material": "iron"}, content=steady, runs=2).summary
    costs = dict(rows.select("measure", "changed").rows())
    forecast = yard.forecast(given(yard, "pickaxe"), "rock")
    assert costs["Buy a new one"] == pytest.approx(forecast.replace_cost)
    assert costs["Patch it with fibre"] == pytest.approx(patched)


def test_mastery_takes_its_experience_over_the_pace():
    hours = ask("mastery", runs=2).summary["changed"]
    assert hours.to_list() == pytest.approx(
        [20 * 10**2 / 5 * 4 / 60 / s for s in (1, 0.95, 1, 1.1, 1.25)]
    )


def test_a_tool_is_outdone_only_if_it_is_no_better_in_any_way():
    def never(changes):
        frame = outdone_tools(content=tune(changes))
        return frame.filter(cheaper_to_buy=False)["tool"].to_list()

    assert never({}) == []
    dear_map = {"tools.map.price": 40, "tools.compass.level": 0}
    assert never(dear_map) == ["Map"]
    assert never(dear_map | {"tools.compass.level": 1}) == []
    assert never(dear_map | {"tools.map.modes.navigate": 19}) == []


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_change_elsewhere_makes_no_difference_in_any_run(question):
    answer = ask(question, {"look.radius": 0.2}, runs=2)
    assert set(answer.summary["verdict"]) == {"undecided"}  # two runs cannot rule a change out
    assert "none seen in 2 runs" in repr(answer)


def test_what_only_the_change_has_is_played_under_todays_rules(tmp_path):
    answer = ask("waits", Content.load(bakery(tmp_path)), runs=5)
    row = answer.summary.filter(measure="Loaf 40").row(0, named=True)
    assert row["original"] > row["changed"] > 90


def test_every_figure_can_be_set_by_its_name():
    known = figures()
    assert figures(content=tune(known)) == known
    changes = {"nap_seconds.most": 500, "nap_seconds.least": 400, "states.working.next.working": 1}
    tuned = tune(changes | {"queue_prices.1": 7})
    assert (tuned.familiar.nap_seconds, tuned.items.queue_prices) == ((400, 500), (60, 7, 500))
    assert tuned.tinkerer.working_share() > 0.8


@pytest.mark.parametrize(
    ("question", "change", "message"),
    [
        ("wait", {}, "Did you mean 'waits'"),
        ("waits", {"states.restin.seconds": 5}, "Did you mean 'states.resting.seconds'"),
        ("waits", {"queue_place": 2}, "Did you mean 'queue_places'"),
        ("waits", {"item": "lead_bal"}, "Did you mean 'lead_ball'"),
        ("waits", {"nap_seconds.least": 900}, "is reversed"),
        ("waits", {"refund": "half"}, "refund: 'half' is not a number"),
        ("waits", [1], "A change is a dictionary"),
        ("lives", {"material": "irn"}, "Did you mean 'iron'"),
        ("lives", {"task": "tree"}, "Pickaxe cannot do it"),
        ("mastery", {"tasks.rock.experience": 0}, "gives no experience"),
        ("delays", {"level_up_seconds": 1e7}, "still not back"),
    ],
)
def test_a_mistake_names_its_mend(question, change, message, monkeypatch):
    monkeypatch.setattr(tinkerer, "MAX_HAPPENINGS", 500)
    with pytest.raises(LabError, match=message):
        ask(question, change, runs=2)
