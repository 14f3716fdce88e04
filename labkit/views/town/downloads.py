"""A result on screen as files: its report, and its table as CSV and GeoJSON."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from shlex import join

from labkit.core.errors import LabError
from labkit.importing.files import File
from labkit.town import Access, Comparison, Proposal, Sites
from labkit.town.files.archive import as_zip
from labkit.town.files.proposals import proposal_text
from labkit.town.files.results import ENCODERS
from labkit.town.place import Place
from labkit.town.population.groups import GROUPS
from labkit.views.kit.controls import Box, box, reveal
from labkit.views.kit.frame import reported_in
from labkit.views.kit.host import Host
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Download, file_name

Result = Access | Comparison | Sites
PROPOSAL = "proposal.toml"


def town_file(place: Place) -> File:
    return File(file_name(place.settings.name, ".zip"), as_zip(place))


def proposal_file(proposal: Proposal) -> File:
    return File(PROPOSAL, proposal_text(proposal).encode())


def command_for(result: Result) -> str:
    """On the files that the screen offers to download."""
    if isinstance(result, Sites):
        is_plain = len(result.service.stated) == 1
        service = result.service.service if is_plain else PROPOSAL
        name, place, options = "sites", result.town, ["--service", service]
    else:
        options = [word for each in result.by if each not in GROUPS for word in ("--by", each)]
        if isinstance(result, Comparison):
            name, place = "compare", result.town
            options[:0] = [PROPOSAL, "--runs", str(result.count)]
        else:
            name, place = "access", result.place  # type: ignore[assignment]
    return join(["labkit", "town", name, file_name(place.settings.name, ".zip"), *options])


class Downloads(Box):
    """``current`` gives the result that is on screen, if there is one."""

    def __init__(self, host: Host, current: Callable[[], Result | None]) -> None:
        self._current, remarks = current, Remarks()
        action = reported_in(host, remarks)
        buttons = (
            Download("Download the report", action, self._report),
            Download("Download CSV", action, partial(self._table, ".csv")),
            Download("Download GeoJSON", action, partial(self._table, ".geojson")),
        )
        super().__init__("lab-stack", box("lab-row lab-wrap", *buttons), remarks)

    def refresh(self) -> None:
        reveal(self, shown=self._current() is not None)

    def _result(self) -> Result:
        if (result := self._current()) is None:
            raise LabError("That answer has been withdrawn. Wait for the next one.")
        return result

    def _report(self) -> File:
        shown = resolve_name((result := self._result()).PRESENTER)(result)
        page = replace(shown, recipe=command_for(result)).page()
        return File(file_name(shown.title, ".html"), page.encode())

    def _table(self, suffix: str) -> File:
        shown = resolve_name((result := self._result()).PRESENTER)(result)
        return File(file_name(shown.title, suffix), ENCODERS[suffix](shown.data))
