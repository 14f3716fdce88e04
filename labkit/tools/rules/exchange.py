"""Atomic exchanges of goods. Every good moves between two named accounts."""

from collections import Counter
from collections.abc import Mapping

from labkit.core.errors import LabError
from labkit.tools.rules.state import YOU, YardState

MARKET, LAND, BENCH, QUESTS = "market", "land", "bench", "quests"


class MissingError(LabError):
    """An action was refused and changed nothing. ``needs`` lists everything that was missing."""

    def __init__(self, what: str, *needs: str) -> None:
        super().__init__(what, *needs)
        self.what, self.needs = what, needs

    def __str__(self) -> str:
        return f"{self.what} needs {'; '.join(self.needs)}."


def require(what: str, *needs: str | None) -> None:
    if lacking := [need for need in needs if need]:
        raise MissingError(what, *lacking)


def added(*lots: Mapping[str, int]) -> dict[str, int]:
    return dict(sum(map(Counter, lots), Counter()))


def lack_of_goods(yard: YardState, goods: Mapping[str, int]) -> str | None:
    short = {key: n - yard.bag.get(key, 0) for key, n in goods.items() if n > yard.bag.get(key, 0)}
    return f"another {yard.content.listed(short)}" if short else None


def lack_of_skill(yard: YardState, skill: str, level: int) -> str | None:
    if yard.level(skill) >= level:
        return None
    return f"{yard.content.skills[skill].name} {level} (you have {yard.level(skill)})"


def exchange(
    yard: YardState, account: str, *, pay: Mapping[str, int] = {}, get: Mapping[str, int] = {}
) -> None:
    require("That", lack_of_goods(yard, pay))
    for goods, sign in ((pay, -1), (get, 1)):
        for good, amount in goods.items():
            for holder, change in ((YOU, sign * amount), (account, -sign * amount)):
                book = yard.books.setdefault(holder, {})
                book[good] = book.get(good, 0) + change
