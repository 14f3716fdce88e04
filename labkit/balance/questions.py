"""What a designer asks of each system: the rows of each answer, and its sentence."""

from collections import Counter

from labkit.balance.answers import Answer, Question
from labkit.core.luck import Luck
from labkit.core.units import counted, duration
from labkit.tools import model as tools
from labkit.tools.model import ToolParams
from labkit.workshop.definitions.familiar import PipState
from labkit.workshop.definitions.goods import Task
from labkit.workshop.model import familiar, tinkerer
from labkit.workshop.model.familiar import FamiliarParams
from labkit.workshop.model.tinkerer import ORDINARY, TinkererParams

# The fields of a case that say what is asked about. The others are part of the change.
ABOUT = ("item", "task", "tool", "material", "minutes", "days")
REPLACE = "Buy a new one"


def _labels(names: dict[str, str]) -> dict[str, str]:
    """By key. Two things of one name are told apart by their keys."""
    uses = Counter([ORDINARY.name, REPLACE, "run", "arm", *names.values()])
    return {key: f"{name} ({key})" if uses[name] > 1 else name for key, name in names.items()}


def _waits(case: TinkererParams, luck: Luck) -> dict[str, float]:
    names = _labels({key: kind.name for key, kind in case.content.items.items.items()})
    items = {ORDINARY.name: None} | {name: key for key, name in names.items()}
    return {name: tinkerer.wait_seconds(case.but(item=key), luck) for name, key in items.items()}


def _say_waits(answer: Answer) -> str:
    (ordinary, *items), case = answer.rows, answer.case
    work = duration(case.content.items.work_ms(ORDINARY, Task(case.task)) / 1000)
    text = f"An ordinary item takes {work} of work, and is back in {answer.versus(ordinary)}."
    if slowest := max(items, key=lambda row: row["changed"], default=None):
        text += f" {slowest['measure']} takes longest: {answer.worded(slowest['changed'])}."
    return text


_DELAYS: dict[str, dict[str, object]] = {
    "As it is": {},
    "Reluctance 2": {"reluctance": 2},
    "Reluctance 3": {"reluctance": 3},
    "Last in a queue of 2": {"queue_places": 2},
    "Last in a queue of 4": {"queue_places": 4},
    "Bench tools at 25%": {"bench_condition": 0.25},
    "Bench tools broken": {"bench_condition": 0},
}


def _delays(case: TinkererParams, luck: Luck) -> dict[str, float]:
    return {name: tinkerer.wait_seconds(case.but(**how), luck) for name, how in _DELAYS.items()}


def _say_delays(answer: Answer) -> str:
    _, _, dreaded, _, queued, _, broken = (answer.worded(row["changed"]) for row in answer.rows)
    return (
        f"The wait is {answer.versus(answer.rows[0])}. It is {dreaded} at a reluctance of 3, "
        f"{queued} at the end of a queue of four, and {broken} with broken bench tools."
    )


def _visits(case: TinkererParams, luck: Luck) -> dict[str, float]:
    longer = case.but(queue_places=case.queue_places + 2)
    cases = {"As it is": case, "With two more places": longer}
    return {name: tinkerer.commissions_per_day(each, luck) for name, each in cases.items()}


def _say_visits(answer: Answer) -> str:
    (usual, longer), visits = answer.rows, counted(answer.case.visits_per_day, "visit")
    return (
        f"With {visits} a day, commissions come to {answer.versus(usual)}. "
        f"Two more places in the queue make it {answer.worded(longer['changed'])}."
    )


def _time_use(case: FamiliarParams, luck: Luck) -> dict[str, float]:
    measures = familiar.time_use(case, luck)
    return {state.capitalize(): measures[f"{state}_share"] for state in PipState}


def _say_time_use(answer: Answer) -> str:
    most, name = max(answer.rows, key=lambda row: row["changed"]), answer.case.content.familiar.name
    return f"Above all, {name} is {most['measure'].lower()}: {answer.versus(most)}."


def _lulls(case: FamiliarParams, luck: Luck) -> dict[str, float]:
    return {
        "Until the first change": familiar.first_change(case, luck)["first_change_seconds"],
        "The longest lull": familiar.time_use(case, luck)["longest_lull_seconds"],
    }


def _say_lulls(answer: Answer) -> str:
    first, longest = answer.rows
    return (
        f"A viewer sees something happen after {answer.versus(first)}. The longest lull in "
        f"{answer.case.minutes:g} minutes is {answer.worded(longest['changed'])} on average."
    )


def _by_material(case: ToolParams) -> dict[str, ToolParams]:
    content = case.definitions
    if not content.tools[case.tool].stuff:
        return {"As sold": case}
    names = _labels({key: material.name for key, material in content.materials.items()})
    return {name: case.but(material=key) for key, name in names.items()}


def _lives(case: ToolParams, luck: Luck) -> dict[str, float]:
    return {n: tools.first_life(e, luck)["life_uses"] for n, e in _by_material(case).items()}


def _costs(case: ToolParams, luck: Luck) -> dict[str, float]:
    return {n: tools.first_life(e, luck)["cost_per_use"] for n, e in _by_material(case).items()}


def _repairs(case: ToolParams, luck: Luck) -> dict[str, float]:
    names = _labels({key: case.definitions.repairs[key].name for key in case.repairs})
    ways = {REPLACE: None} | {name: key for key, name in names.items()}
    return {name: tools.cost_after_breaking(case, luck, way) for name, way in ways.items()}


def _mastery(case: ToolParams, luck: Luck) -> dict[str, float]:
    return {n: tools.mastery(e, luck)["mastery_hours"] for n, e in _by_material(case).items()}


def _say_lives(answer: Answer) -> str:
    best = max(answer.rows, key=lambda row: row["changed"])
    return f"{best['measure']} lasts longest at {answer.case.job.name}: {answer.versus(best)}."


def _say_costs(answer: Answer) -> str:
    best = min(answer.rows, key=lambda row: row["changed"])
    return f"{best['measure']} costs least for each use: {answer.versus(best)}."


def _say_repairs(answer: Answer) -> str:
    new, *repairs = answer.rows
    if not (best := min(repairs, key=lambda row: row["changed"], default=None)):
        return f"It cannot be repaired. Each use of a new one costs {answer.versus(new)}."
    way = "Repairing" if best["changed"] < new["changed"] else "Replacing"
    return (
        f"{way} is cheaper. Each use costs {answer.worded(new['changed'])} new. "
        f"{best['measure']}, and it costs {answer.versus(best)}."
    )


def _say_mastery(answer: Answer) -> str:
    best = min(answer.rows, key=lambda row: row["changed"])
    return f"{best['measure']} is the quickest way to mastery: {answer.versus(best)} of work."


QUESTIONS = {
    "waits": Question(
        "The wait for each item", TinkererParams, _waits, tinkerer.WAIT, _say_waits, 100
    ),
    "delays": Question(
        "What slows the work", TinkererParams, _delays, tinkerer.WAIT, _say_delays, 500
    ),
    "visits": Question(
        "Looking in now and then", TinkererParams, _visits, tinkerer.COMMISSIONS, _say_visits, 40
    ),
    "lulls": Question(
        "Until something happens", FamiliarParams, _lulls, familiar.LULL, _say_lulls, 200
    ),
    "time_use": Question(
        "Where the time goes", FamiliarParams, _time_use, familiar.SHARE, _say_time_use, 100
    ),
    "lives": Question("Life by material", ToolParams, _lives, tools.USES, _say_lives, 20),
    "costs": Question("Cost per use", ToolParams, _costs, tools.COINS, _say_costs, 20),
    "repairs": Question("Repair or replace", ToolParams, _repairs, tools.COINS, _say_repairs, 20),
    "mastery": Question("Time to mastery", ToolParams, _mastery, tools.HOURS, _say_mastery, 10),
}
