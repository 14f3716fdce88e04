"""The town's results as sentences, in which hunger always comes first."""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from labkit.core.units import format_number, money
from labkit.experiments.statistics.intervals import Interval, Verdict
from labkit.experiments.statistics.verdicts import Effect, Show, rounded_to
from labkit.town.data import TownData
from labkit.town.definitions.ranges import FIELDS
from labkit.town.map.zones import ZONE
from labkit.town.population.groups import GROUPS
from labkit.town.rules.measures import BURDEN, MEASURES, MISSED, REASONS

NEGLIGIBLE_CENTS = 10  # a week, for one household
TRIFLING_DINNERS = 0.5  # a week. Which way a smaller change goes in each world means nothing.
MOST_ROUNDING = 0.05  # of a mean, or it would not add up with the figures beside it
NEARLY_ALL = 0.95
DO_NOTHING = "Doing nothing"
IN_THE_RANGE = "in nine worlds of ten"
HOW_MANY_ARE_SHORT = "how many households are short of money"
SHORT_OF_MONEY = {"supermarket_price_cents", "least_money_cents", "income_share"}
SHORT_OF_MONEY |= {"median_income", "income_spread", "income_in_flats"}


class Outcome(StrEnum):
    GAINS = "gains"
    LOSES = "loses"
    UNCHANGED = "unchanged"
    UNDECIDED = "undecided"


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, effect: Effect) -> "Estimate":
        """Of its difference."""
        if effect.difference.is_all_zero:
            return cls(0, 0, 0)
        return cls(effect.difference.mean, *effect.interval)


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
    is_round = is_large or (signed and abs(cents) >= 1000)
    text = money(round(round(cents, -2 * is_large)), currency)
    return "+" * (signed and round(cents) > 0) + (text.removesuffix(".00") if is_round else text)


def _number(value: float, *, signed: bool = False) -> str:
    rounded = round(value, 1) if abs(value) >= 1 else float(f"{value:.2g}")
    if 0 < abs(rounded) < 0.001:
        return f"{rounded:{'+' * signed}.6f}".rstrip("0")
    return format_number(rounded, signed=signed)


def roughly(value: float) -> str:
    """With two digits, or one for a few."""
    return _number(float(f"{value:.{1 if 3 <= abs(value) < 10 else 2}g}"))


def round_amount(cents: float, currency: str) -> str:
    return amount(cents, currency).removesuffix(".00")


def change_in(effect: Effect, show: Show) -> str:
    """Its interval, for a table."""
    return "no change" if effect.difference.is_all_zero else effect.spread(show).partition(";")[0]


def shows(currency: str, measure: str) -> tuple[Show, Show]:
    """How to write a measure's mean, and how a difference in it."""
    show = partial(amount, currency=currency) if MEASURES[measure].unit == "cents" else _number
    return show, partial(show, signed=True)


def group_title(group: str, place: TownData | None = None) -> str:
    """Beside a result, give the ``place``, so that a group that was only drawn is marked."""
    if place and place.zones and group.startswith(f"{ZONE}="):
        return place.zones.names.get(group.partition("=")[2], "In no zone")
    title = {"all": "Everybody", **GROUPS}.get(group, group.replace("=", ": ", 1))
    return f"{title} (assumed)" if place and place.is_assumed(group) else title


def with_labels(note: str) -> str:
    """In place of the names that programs have for the measures."""
    names = "|".join(MEASURES)
    return re.sub(rf"\b({names})\b", lambda found: f"“{MEASURES[found[0]].label}”", note)


def _texts(estimate: Estimate, show: Show, sign: int) -> list[str]:
    """The mean and then the ends, with only the digits that the range supports."""
    within = Interval(estimate.low, estimate.high)
    mean, *ends = (sign * rounded_to(each, within) + 0.0 for each in estimate)
    if abs(estimate.mean) >= 10 and abs(sign * mean / estimate.mean - 1) > MOST_ROUNDING:
        mean = sign * float(f"{estimate.mean:.2g}")
    texts = [show(each) for each in (mean, *sorted(ends))]
    is_whole = [each.endswith(".00") or "." not in each for each in texts]
    if all(is_whole) or (is_whole[0] and abs(mean) >= 1000):
        return [each.removesuffix(".00") for each in texts]
    return texts


def _about(effect: Effect, show: Show, sign: int = 1) -> tuple[str, str]:
    """The mean and the range of the worlds."""
    mean, low, high = _texts(Estimate(effect.difference.mean, *effect.interval), show, sign)
    return mean, f"{low} to {high} {IN_THE_RANGE}" if low != high else "in every world"


def ranged(estimate: Estimate, show: Show, sign: int = 1) -> str:
    """Such as ``14 (4 to 33)``."""
    mean, low, high = _texts(estimate, show, sign)
    return mean if low == high else f"{mean} ({low} to {high})"


def _in_how_many(share: float, effect: Effect) -> str:
    assert effect.worlds
    worlds = effect.worlds.worlds
    if share * worlds < 0.5:
        return "in none"
    return f"in {max(1, round(share * worlds))} of {worlds} worlds"


def _hunger_over_worlds(subject: str, missed: Effect) -> str:
    assert missed.worlds
    chance, today = missed.worlds.chance, roughly(missed.original.mean)
    if not missed.has_direction:
        _, spread = _about(missed, partial(_number, signed=True))
        is_one_way = max(chance.lower, chance.higher) > NEARLY_ALL
        doubt = ", but it takes more runs to be sure" if is_one_way else ""
        ways = (
            f" They fall {_in_how_many(chance.lower, missed)} and rise "
            f"{_in_how_many(chance.higher, missed)}{doubt}."
        )
        if max(map(abs, missed.interval)) < TRIFLING_DINNERS:
            ways = ""
        return (
            f"{subject} makes no clear difference to the dinners missed a week ({spread}).{ways} "
            f"Today about {today} are missed."
        )
    is_lower = missed.verdict is Verdict.LOWER
    way, other, share = (
        ("fewer", "more", chance.higher) if is_lower else ("more", "fewer", chance.lower)
    )
    mean, spread = _about(missed, _number, -1 if is_lower else 1)
    return (
        f"{subject} means about {mean} {way} missed dinners a week ({spread}), and {other} "
        f"{_in_how_many(share, missed)}. Today about {today} are missed."
    )


def decider_sentence(effect: Effect, short_of_money: float) -> str:
    """``short_of_money`` is the share of the spread that today's lack of money explains."""
    deciders = effect.worlds.deciders if effect.worlds else ()
    named = [(e.share, e.parameter.rpartition(".")[2]) for e in deciders]
    share, name = max((each for each in named if each[1] in FIELDS), default=(0, ""))
    if short_of_money > share or name in SHORT_OF_MONEY:
        return f"The answer depends most on {HOW_MANY_ARE_SHORT}, so that is the thing to count."
    if not name:
        return ""
    return f"The answer depends most on “{FIELDS[name].title}”, so look into that first."


def _size(effect: Effect, show: Show) -> str:
    """The size of a change that has a direction, with its interval."""
    low, high = sorted(map(abs, effect.interval))
    return show(abs(effect.difference.mean)) + f" ({show(low)} to {show(high)})" * (
        show(low) != show(high)
    )


def hunger_sentence(subject: str, missed: Effect) -> str:
    before, after = _number(missed.original.mean), _number(missed.changed.mean)
    if missed.difference.is_all_zero:
        level = f"about {roughly(missed.original.mean)}" if missed.worlds else before
        level = level if missed.original.mean else "0"
        return f"{subject} changes no missed dinner in any run: they stay at {level} a week."
    if missed.worlds:
        return _hunger_over_worlds(subject, missed)
    if not missed.has_direction:
        spread = missed.spread(partial(_number, signed=True))
        return (
            f"{subject} makes no clear difference to the dinners missed a week ({spread}). "
            f"Today {before} are missed."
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
    subject = "The burden on households, in money, time, taste and hunger,"
    if burden.difference.is_all_zero:
        return f"{subject} stays the same."
    if not burden.has_direction:
        return (
            f"{subject} shows no clear change ({burden.spread(shows(currency, BURDEN)[1])} a week)."
        )
    is_lower = burden.verdict is Verdict.LOWER
    size = _size(burden, show := partial(amount, currency=currency))
    if burden.worlds:
        size = "about {} ({})".format(*_about(burden, show, -1 if is_lower else 1))
    doubt = ", but with more hunger that is no gain" * (
        is_lower and missed.verdict is Verdict.HIGHER
    )
    return f"{subject} {'falls' if is_lower else 'rises'} by {size} a week{doubt}."


def eased_sentence(subject: str, burden: Effect, currency: str) -> str:
    """For an answer whose goal is the burden."""
    what = "the burden on households, in money, time, taste and hunger"
    if burden.difference.is_all_zero:
        return f"{subject} does not change {what}."
    if not burden.has_direction:
        spread = burden.spread(shows(currency, BURDEN)[1])
        return f"{subject} makes no clear difference to {what} ({spread} a week)."
    is_lower = burden.verdict is Verdict.LOWER
    size = _size(burden, show := partial(amount, currency=currency))
    if burden.worlds:
        size = "about {} ({})".format(*_about(burden, show, -1 if is_lower else 1))
    return f"{subject} {'lowers' if is_lower else 'raises'} {what}, by {size} a week."


def cost_sentence(subsidy: Effect, currency: str, *, is_a_cut: bool = False) -> str:
    if subsidy.changed.is_all_zero:
        return ""
    cents = subsidy.changed.mean
    what = (
        "It needs a subsidy" if cents > 0 else f"It makes a {'saving' if is_a_cut else 'surplus'}"
    )
    if subsidy.worlds:
        mean, spread = _about(subsidy, partial(amount, currency=currency), 1 if cents > 0 else -1)
        return f"{what} of about {mean} a week ({spread.removesuffix(f' {IN_THE_RANGE}')})."
    return f"{what} of {amount(abs(cents), currency)} a week."
