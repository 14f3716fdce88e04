"""A headline or a reason must not leave out what matters most, or blame the wrong idea."""

import pytest

from labkit.evening import Design, Placement, compare
from labkit.evening.comparison import runs_of
from labkit.evening.report.summary import lost_dinners
from labkit.evening.report.why import explain
from labkit.views.evening.report import most_affected
from tests.evening.samples import KITCHEN, LOCKERS, played, roster, scenario

SMALL_KITCHEN = Design(services={1: KITCHEN.replace(stock=8)})
COLD_MEALS = KITCHEN.replace(power=0, stock=20, staff=0)


def minutes(result, who):
    return result.residents.filter(id=who)["courtyard_minutes"].to_list()


def test_whoever_would_take_over_the_shopping_does_not_dine_out_and_strand_somebody():
    people = roster(
        {
            "ana": {"work_end": 1240, "can_staff": False},
            "ben": {"work_end": 1020, "can_staff": False},
        },
        {"cy": 1020},
    )
    trial = played(Design(services={1: KITCHEN}), residents=people)
    assert trial.residents["fed"].to_list() == [True] * 3
    assert trial.events.filter(resident="ben", kind="bought_groceries").height == 1


def test_a_housemate_still_dines_out_if_that_strands_nobody():
    people = roster({"ana": {"work_end": 1200, "can_staff": False}, "ben": 1020}, {"cy": 1000})
    trial = played(Design(services={1: KITCHEN}), residents=people)
    assert trial.events.filter(resident="ben", kind="bought_meal").height == 1


def test_whoever_loses_their_dinner_comes_first_in_the_headline_the_why_and_the_report():
    result = compare(SMALL_KITCHEN)
    (hungry,) = result.residents.filter(arm="changed", fed=False).select("id", "name").rows()
    assert result.answer.startswith(f"{hungry[1]} loses their dinner. 8 of 24")
    assert result.why(hungry[0]).outcome.startswith(f"{hungry[1]} loses their dinner")
    assert most_affected(*runs_of(result)) == hungry[0]


def test_over_many_evenings_lost_dinners_come_first_and_agree_with_the_replays():
    result = compare(SMALL_KITCHEN.replace(disconnect=["power"]).place(2, COLD_MEALS), runs=20)
    lost = [who for run in range(20) for who in lost_dinners(*runs_of(result.replay(run)))]
    assert result.answer.startswith(f"{len(set(lost))} lose their dinner in some evenings")
    assert f"does in {max(map(lost.count, lost))} of 20 evenings. Over 20" in result.answer
    assert "dinner" not in compare(Design(services={1: LOCKERS}), runs=20).answer


def test_the_footpath_is_not_blamed_for_what_later_hours_do_alone():
    both = compare(Design(footpath=True, late_hours=True))
    assert minutes(compare(Design(late_hours=True)), "jules") == [90, 15]
    assert minutes(both, "jules") == [90, 31]  # so the footpath even helps
    why = both.why("Jules")
    assert "Later hours: built" in why.causes[0]
    assert "Footpath" not in " ".join(why.causes)
    assert "Without the footpath: 15 courtyard minutes." in why.checks


IDEAS = {
    "Footpath": {"footpath": True},
    "Later hours": {"late_hours": True},
    "Shared Kitchen": {"services": {1: KITCHEN.replace(stock=12)}},
}


def design_of(names):
    return Design(**{field: value for name in names for field, value in IDEAS[name].items()})


@pytest.mark.parametrize("names", [[*IDEAS], [*IDEAS][:2], [*IDEAS][1:], [*IDEAS][::2]])
def test_every_named_cause_changes_the_outcome_when_left_out_or_when_built_alone(names):
    def lots(names):
        people = compare(design_of(names)).residents.filter(arm="changed")
        return {who: lot for who, *lot in people.select("id", "fed", "courtyard_minutes").rows()}

    result, was, now, checked = compare(design_of(names)), lots([]), lots(names), 0
    without = {name: lots([each for each in names if each != name]) for name in names}
    alone = {name: lots([name]) for name in names}
    for who in (who for who in now if now[who] != was[who]):
        why = result.why(who)
        for name in (name for name in names if f"{name}: built" in " ".join(why.causes)):
            is_needed, checked = without[name][who] != now[who], checked + 1
            is_enough = "effect alone" in why.checks[-1] and alone[name][who] != was[who]
            assert is_needed or is_enough, why
    assert checked >= 10


def test_a_service_that_grows_with_the_residents_says_so_unless_its_size_is_given():
    crowd = roster(*({f"p{n}": 1020} for n in range(50)))
    said = "For 50 residents, Shared Kitchen is built 3 times over: 18 places and 90 portions."
    for runs in (None, 2):
        assert said in compare(Design(services={1: KITCHEN}), residents=crowd, runs=runs).answer
    sized = Design(services={1: Placement(KITCHEN, size=3)})
    assert "times over" not in compare(sized, residents=crowd).answer


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"footpath": {"travel_minutes": 40}}, "The footpath saves no time: it takes 40 minutes"),
        ({"courtyard": {"goal_minutes": 120}}, "it takes 120 minutes, and the gathering lasts 90"),
    ],
)
def test_an_idea_or_a_goal_that_cannot_work_is_named(changes, said):
    assert said in compare(Design(footpath=True), scenario=scenario(**changes)).answer


def test_between_two_designs_an_idea_that_was_removed_is_named_as_the_cause():
    dry, wet = (
        runs_of(compare(Design(footpath=True, disconnect=cut)))[1] for cut in (["water"], [])
    )
    assert "It comes from the removal of the water cut." in explain(dry, wet, "amara").causes[0]
