"""Sentences about runs of any model."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from labkit.core.dotted import flattened, members_of
from labkit.core.errors import quote
from labkit.core.units import counted, format_number, listed, money
from labkit.experiments.effects import Effect, Level, Show
from labkit.experiments.model import Measure, Model
from labkit.experiments.paired import Matched
from labkit.experiments.parameters import are_equal
from labkit.experiments.people import GroupKey
from labkit.experiments.statistics import Interval, Verdict

MAX_NAMED = 4


def _show(measure: Measure, digits: int | None, value: float, *, signed: bool) -> str:
    if digits is not None:  # but never down to zero, which would hide its sign
        value = round(value, digits) or float(f"{value:.1g}")
    if measure.unit == "cents" and abs(value) < 1e15:
        return "+" * (signed and value > 0) + money(round(value), "")
    return f"{format_number(value, signed=signed)} {measure.unit}".strip()


def shows(model: Model, name: str, within: Interval | None = None) -> tuple[Show, Show]:
    """How to write a measure's mean, and how a difference in it.

    Digits far finer than the interval ``within`` are only luck, and are left out.
    """
    reach = (within.high - within.low) / 2 if within else 0
    digits = 1 - math.floor(math.log10(reach)) if 0 < reach < math.inf else None
    show = partial(_show, model.measure(name), digits)
    return partial(show, signed=False), partial(show, signed=True)


def axis_title(model: Model, name: str) -> str:
    unit = model.measure(name).unit
    return model.label(name) + f", {unit}" * (unit not in ("", "cents"))


def in_a_sentence(model: Model, name: str) -> str:
    """A label is put in quotes, since it may be any phrase."""
    return name if (label := model.label(name)) == name else f"“{label}”"


def differences_between(original: object, changed: object) -> str:
    old, new = (dict(flattened(members_of(each))) for each in (original, changed))
    changes = [f"{n} = {quote(v)}" for n, v in new.items() if not are_equal(v, old.get(n))]
    return listed(changes or ["Matched runs"], MAX_NAMED)


def kind_of(effect: Effect) -> str:
    """How a chart colours it. A verdict that could be chance is not shown as a difference."""
    if not (effect.has_direction and effect.is_confirmed):
        return "No clear difference"
    if effect.measure.better is None:
        return "Differs"
    return "Better" if effect.verdict == effect.measure.better else "Worse"


def level_sentence(model: Model, name: str, level: Level, runs: int) -> str:
    show, subject = shows(model, name, level.interval)[0], in_a_sentence(model, name)
    if not level.sample.size:
        return f"In {counted(runs, 'run')}, {subject} never has a value."
    return (
        f"Over {counted(runs, 'run')}, {subject} averages {show(level.sample.mean)} "
        f"({level.spread(show)})."
    )


def effect_sentence(result: Matched, name: str) -> str:
    effect, subject = result.effects[name], in_a_sentence(result.model, name)
    show, signed = shows(result.model, name, effect.interval)
    if not effect.difference.size:
        return f"In {counted(result.count, 'run')}, {subject} never has a value in both arms."
    spread = effect.spread(signed)
    amount = f"{signed(effect.difference.mean)}, " * spread.startswith("the same")
    text = (
        f"Over {counted(result.count, 'run')}, {subject} averages {show(effect.changed.mean)}, "
        f"{effect.trend} {show(effect.original.mean)} (difference: {amount}{spread})."
    )
    if effect.has_direction:
        return text + " With so many measures, that could be chance." * (not effect.is_confirmed)
    if effect.verdict is Verdict.NEGLIGIBLE:
        return f"{text} That is too small to matter."
    return text + " That is too close to call." * (not effect.difference.is_all_zero)


def other_measures(result: Matched, main: str) -> Iterator[str]:
    by_verdict = defaultdict[str, list[str]](list)
    for name in result.confirmed:
        if name != main:
            word = result.effects[name].judgement(as_better_or_worse=True)
            by_verdict[word].append(result.model.label(name))
    for word in ("worse", "better", "higher", "lower"):
        if by_verdict[word]:
            yield f"{word.capitalize()}: {listed(by_verdict[word], MAX_NAMED)}."


def groups_to_name(result: Matched) -> list[GroupKey]:
    """Those that are surely worse off or, if no way is known to be better, go opposite ways."""
    sure = {k: e for k, e in result.group_effects.items() if e.has_direction and e.is_confirmed}
    ways = defaultdict[tuple[str, str], set[Verdict]](set)
    for (column, _, outcome), effect in sure.items():
        ways[column, outcome].add(effect.verdict)
    return [
        key
        for key, effect in sure.items()
        if kind_of(effect) == "Worse"
        or (kind_of(effect) == "Differs" and len(ways[key[0], key[2]]) > 1)
    ]


def group_label(column: str, group: str) -> str:
    return {"True": column, "False": f"not {column}"}.get(group, group)


def group_sentences(result: Matched) -> Iterator[str]:
    """Those who gain are named only beside some who lose."""
    leads = {"Better": "Better off", "Worse": "Worse off", "Differs": "Groups go opposite ways"}
    named, effects = {kind: list[str]() for kind in leads}, result.group_effects
    gaining = [key for key, each in effects.items() if kind_of(each) == "Better"]
    for column, group, outcome in groups_to_name(result) + gaining * has_losers(result):
        effect = effects[column, group, outcome]
        change = shows(result.model, outcome, effect.interval)[1](effect.difference.mean)
        who = group_label(column, group) if group in ("True", "False") else f"{column} “{group}”"
        named[kind_of(effect)].append(f"{who} ({result.model.label(outcome)} {change})")
    yield from (
        f"{leads[kind]}: {listed(each, MAX_NAMED)}." for kind, each in named.items() if each
    )


def has_losers(result: Matched) -> bool:
    return any(kind_of(result.group_effects[key]) == "Worse" for key in groups_to_name(result))
