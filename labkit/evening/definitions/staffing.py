"""Who takes each paid shift."""

from collections.abc import Mapping

from labkit.evening.definitions.design import Design, DesignError
from labkit.evening.definitions.roster import Resident, Roster
from labkit.evening.definitions.service import Service

# A post is a room's number, or None for the shop with later hours.
Post = int | None


def assign_staff(
    design: Design, services: Mapping[int, Service], roster: Roster, late_close: int
) -> dict[Post, Resident]:
    """Fill each post with the design's choice, or else with the most suitable free resident."""
    asked: dict[Post, str | None] = {None: design.late_hours_staff} if design.late_hours else {}
    for room, service in services.items():
        if service.staff:
            asked[room] = design.services[room].staff
        elif design.services[room].staff is not None:
            raise DesignError(f"{service.name} in room {room} has no staff. Name nobody for it.")

    staff: dict[Post, Resident] = {}
    for post, who in asked.items():
        if who is not None:
            staff[post] = _willing(roster.find(who), staff)
    for post in asked:
        if post not in staff:
            usual = roster.late_hours_staff if post is None else roster.service_staff
            close = late_close if post is None else services[post].close
            staff[post] = _first_free(roster, usual, close, staff)
    return staff


def _willing(resident: Resident, staff: Mapping[Post, Resident]) -> Resident:
    if not resident.can_staff:
        raise DesignError(f"{resident.name} cannot take a shift. Choose somebody else.")
    if resident in staff.values():
        raise DesignError(f"{resident.name} cannot staff two places at once. Choose somebody else.")
    return resident


def _first_free(
    roster: Roster, usual: str | None, close: int, staff: Mapping[Post, Resident]
) -> Resident:
    busy = {worker.id for worker in staff.values()}
    free = [each for each in roster.residents if each.can_staff and each.id not in busy]
    if not free:
        raise DesignError(
            "There are more shifts than residents who can staff them. Remove a staffed idea."
        )

    def unsuitability(each: Resident) -> tuple[bool, bool, bool, int]:
        free_at = each.work_end or 0
        return free_at >= close, each.id != usual, roster.shops(each), free_at

    return min(free, key=unsuitability)
