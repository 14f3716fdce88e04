"""The town's results as sentences, in which hunger always comes first."""

from collections.abc import Mapping
from enum import StrEnum
from functools import partial

from labkit.core.units import format_number, money
from labkit.experiments.effects import Effect, Show
from labkit.experiments.statistics import Verdict
from labkit.town.population.groups import GROUPS
from labkit.town.rules.measures import BURDEN, MEASURES, MISSED, REASONS

NEGLIGIBLE_CENTS = 10  # a week, for one household


class Outcome(StrEnum):
    GAINS = "gains"
    LOSES = "loses"
    UNCHANGED = "unchanged"
    UNDECIDED = "undecided"


def _clear_verdict(effect: Effect) -> Verdict:
    return effect.verdict if effect.is_confirmed else Verdict.UNDECIDED


def outcome_of(missed: Effect, burden: Effect) -> Outcome:
    """Whoever misses more dinners loses, and nobody who may miss more is said to gain.

    Among many households some would seem to differ by chance, so Holm's correction applies.
    """
    if missed.difference.is_all_zero and max(map(abs, burden.interval)) <= NEGLIGIBLE_CENTS:
        return Outcome.UNCHANGED
    for verdict in map(_clear_verdict, (missed, burden)):
        if verdict is Verdict.HIGHER:
            return Outcome.LOSES
        if verdict is Verdict.LOWER and missed.difference.mean <= 0:
            return Outcome.GAINS
    return Outcome.UNDECIDED


def amount(cents: float, currency: str, *, signed: bool = False) -> str:
    """Cents are left out of large sums, where they are only luck."""
    is_large = abs(cents) >= 10_000
    text = money(round(round(cents, -2 * is_large)), currency)
    return "+" * (signed and round(cents) > 0) + (text.removesuffix(".00") if is_large else text)


def _number(value: float, *, signed: bool = False) -> str:
    rounded = round(value, 1) if abs(value) >= 1 else float(f"{value:.2g}")
    if 0 < abs(rounded) < 0.001:
        return f"{rounded:{'+' * signed}.6f}".rstrip("0")
    return format_number(rounded, signed=signed)


def change_in(effect: Effect, show: Show) -> str:
    """Its interval, for a table."""
    return "no change" if effect.difference.is_all_zero else effect.spread(show).partition(";")[0]


def shows(currency: str, measure: str) -> tuple[Show, Show]:
    """How to write a measure's mean, and how a difference in it."""
    show = partial(amount, currency=currency) if MEASURES[measure].unit == "cents" else _number
    return show, partial(show, signed=True)


def group_title(group: str) -> str:
    return {"all": "Everybody", **GROUPS}.get(group, group.replace("=", ": ", 1))


def _size(effect: Effect, show: Show) -> str:
    """The size of a change that has a direction, with its interval."""
    low, high = sorted(map(abs, effect.interval))
    return show(abs(effect.difference.mean)) + f" ({show(low)} to {show(high)})" * (
        show(low) != show(high)
    )


def hunger_sentence(subject: str, missed: Effect) -> str:
    before, after = _number(missed.original.mean), _number(missed.changed.mean)
    if missed.difference.is_all_zero:
        return f"{subject} changes no missed dinner in any run: they stay at {before} a week."
    if not missed.has_direction:
        spread = missed.spread(partial(_number, signed=True))
        return (
            f"{subject} makes no clear difference to the {before} dinners missed a week ({spread})."
        )
    way = "more" if missed.verdict is Verdict.HIGHER else "fewer"
    size = _size(missed, _number)
    return f"{subject} means {size} {way} missed dinners a week: {after}, against {before} today."


def reason_sentence(effects: Mapping[str, Effect]) -> str:
    """If hunger does not fall, what it is mostly due to."""
    missed, most = effects[MISSED], max(REASONS, key=lambda name: effects[name].changed.mean)
    if missed.verdict is Verdict.LOWER or not missed.changed.mean:
        return ""
    share = effects[most].changed.mean / missed.changed.mean
    return f"For {share:.0%} of those dinners, the reason is “{REASONS[most]}”."


def burden_sentence(burden: Effect, missed: Effect, currency: str) -> str:
    subject = "The burden on households, in money, time and hunger,"
    if burden.difference.is_all_zero:
        return f"{subject} stays the same."
    if not burden.has_direction:
        return f"{subject} shows no clear change ({burden.spread(shows(currency, BURDEN)[1])})."
    is_lower = burden.verdict is Verdict.LOWER
    size = _size(burden, partial(amount, currency=currency))
    doubt = ", but with more hunger that is no gain" * (
        is_lower and missed.verdict is Verdict.HIGHER
    )
    return f"{subject} {'falls' if is_lower else 'rises'} by {size} a week{doubt}."


def cost_sentence(subsidy: Effect, currency: str) -> str:
    if subsidy.changed.is_all_zero:
        return ""
    cents = subsidy.changed.mean
    what = "It needs a subsidy" if cents > 0 else "It makes a surplus"
    return f"{what} of {amount(abs(cents), currency)} a week."
