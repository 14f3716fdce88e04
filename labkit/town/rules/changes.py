"""A town's outlets and vouchers once a proposal has been carried out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from labkit.core.errors import LabError, quote
from labkit.town.definitions.outlets import Outlet, Source
from labkit.town.definitions.proposal import NOTHING, Change, Opening, Proposal
from labkit.town.map.networks import Mode
from labkit.town.map.routes import require_near_streets
from labkit.town.place import Place


def opened(opening: Opening, number: int) -> Outlet:
    terms = opening.stated
    return Outlet(id=f"new/{number}", kind=terms.pop("service"), source=Source.PROPOSAL, **terms)


@dataclass(frozen=True, eq=False)
class Changes:
    """The town's own outlets keep their positions in ``outlets``, and the new ones follow."""

    outlets: list[Outlet]
    changed: dict[int, Change]  # with only the terms that the proposal states
    closed: set[int]
    voucher_cents: NDArray[np.int64]

    @classmethod
    def of(cls, place: Place, proposal: Proposal) -> Self:
        """Refuses a proposal that names what the town does not have, or that is far from it."""
        outlets, changed = list(place.shops), dict[int, Change]()
        streets = place.routes.networks[Mode.WALK]
        for change in proposal.change:
            terms = change.stated
            at = place.shop_named(terms.pop("outlet"))
            changed[at] = changed.get(at, change).replace(**terms)
            if terms.get("delivers_minutes") and not outlets[at].filled.delivers_minutes:
                raise LabError(
                    f"If {quote(outlets[at].title)} delivered, nobody could walk in any more. "
                    "Open a delivery service at the same spot instead."
                )
            outlets[at] = outlets[at].replace(**terms)
            if "lat" in terms:
                require_near_streets(streets, outlets[at].point, quote(outlets[at].title))
        closed = {place.shop_named(each.outlet) for each in proposal.close}
        for at in closed & changed.keys():
            raise LabError(f"{quote(outlets[at].title)} is both changed and closed. Choose one.")
        for number, opening in enumerate(proposal.open, 1):
            if opening.service != NOTHING:
                outlets.append(outlet := opened(opening, number))
                require_near_streets(streets, outlet.point, quote(outlet.title))
        for group in {each.group for each in outlets if each.group}:
            place.residents.members(group)
        voucher_cents = np.zeros(place.households.height, dtype=np.int64)
        for voucher in proposal.voucher:
            voucher_cents += place.residents.members(voucher.group) * voucher.cents_a_week
        return cls([each.filled for each in outlets], changed, closed, voucher_cents)
