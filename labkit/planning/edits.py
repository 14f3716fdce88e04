"""The edits that the map screen makes to a proposal. Each returns a new one."""

from collections.abc import Mapping
from typing import Literal

from labkit.core.errors import LabError
from labkit.town.definitions.proposal import Change, Closure, Opening, Proposal, Voucher
from labkit.town.map.geometry import Point

FIRST_VOUCHER = Voucher(group="low_income", cents_a_week=1000)

Numbered = Literal["open", "voucher"]
Terms = Mapping[str, object]


def are_alike(one: Proposal, other: Proposal) -> bool:
    return one.replace(name=other.name) == other


def renamed(proposal: Proposal, name: object) -> Proposal:
    return proposal.replace(name=name or Proposal().name)


def count_parts(proposal: Proposal) -> int:
    return sum(map(len, (proposal.open, proposal.change, proposal.close, proposal.voucher)))


def opening(proposal: Proposal, service: str, point: Point) -> Proposal:
    new = Opening(service=service, lat=point[0], lon=point[1])
    return proposal.replace(open=(*proposal.open, new))


def siting(proposal: Proposal, new: Opening) -> Proposal:
    """In place of its last opening of that service, if it has one."""
    alike = [at for at, each in enumerate(proposal.open) if each.service == new.service]
    if not alike:
        return proposal.replace(open=(*proposal.open, new))
    return proposal.replace(
        open=[new if at == alike[-1] else e for at, e in enumerate(proposal.open)]
    )


def with_a_voucher(proposal: Proposal) -> Proposal:
    return proposal.replace(voucher=(*proposal.voucher, FIRST_VOUCHER))


def editing(proposal: Proposal, kind: Numbered, number: int, terms: Terms | None) -> Proposal:
    """Change an opening or a voucher. Without ``terms``, remove it."""
    parts = list(getattr(proposal, kind))
    if not 0 <= number < len(parts):
        raise LabError("That is no longer part of the proposal.")
    parts[number : number + 1] = [] if terms is None else [parts[number].replace(**terms)]
    return proposal.replace(**{kind: parts})


def leaving(proposal: Proposal, outlet: str) -> Proposal:
    """The outlet stays as it is today."""
    return proposal.replace(
        change=[each for each in proposal.change if each.outlet != outlet],
        close=[each for each in proposal.close if each.outlet != outlet],
    )


def closing(proposal: Proposal, outlet: str) -> Proposal:
    rest = leaving(proposal, outlet)
    return rest.replace(close=(*rest.close, Closure(outlet=outlet)))


def changing(proposal: Proposal, outlet: str, terms: Terms) -> Proposal:
    """A term that is None goes back to what it is today."""
    earlier = {k: v for e in proposal.change if e.outlet == outlet for k, v in e.stated.items()}
    change = Change.from_data({"outlet": outlet, **earlier, **terms}, source="The change")
    rest = leaving(proposal, outlet)
    return rest if len(change.stated) == 1 else rest.replace(change=(*rest.change, change))
