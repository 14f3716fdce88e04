"""Residents from a file: what was understood, and a way to map the headers that were not."""

from functools import partial

import ipywidgets as widgets

from labkit.core.columns import Columns
from labkit.core.files import File
from labkit.core.sheets import MOST_TABLE_BYTES
from labkit.core.table import Table
from labkit.evening.files import residents
from labkit.evening.roster import Roster
from labkit.views.controls import box, button, classed, html, offer, reveal, tag
from labkit.views.evening.allowance import require_few_enough
from labkit.views.evening.player import Player
from labkit.views.evening.workshop.bringing import Bringer

MOST_ROWS_SHOWN = 250


class ResidentsCard(widgets.Box):  # type: ignore[misc]
    def __init__(self, player: Player) -> None:
        self._host, self.roster = player.host, player.game.setup.roster
        self.is_sound = True
        self._file: File | None = None
        self._columns: Columns | None = None
        self._chosen: dict[str, str | None] = {}
        self._listed: Roster | None = None
        self._bringer = Bringer(
            player,
            "residents",
            self._read,
            {
                "CSV template": lambda: residents.residents_csv(self.roster),
                "Excel template": lambda: residents.residents_xlsx(self.roster),
            },
            accept=".csv,.tsv,.txt,.xlsx",
            most_bytes=MOST_TABLE_BYTES,
        )
        self._pickers = {
            field: player.bind(
                widgets.Dropdown(description=f"Column for {field.replace('_', ' ')}"),
                partial(self._map, field),
            )
            for field in residents.FIELDS
        }
        forget = button(
            "Forget this file", player.action(lambda: self.take(player.game.setup.roster))
        )
        pickers = box("lab-form", *(box("lab-entry", each) for each in self._pickers.values()))
        self._mapping = box("lab-stack", pickers, box("lab-row", forget))
        self._table = html("lab-table lab-long")
        note = "One row each, with a name, a household and when work ends. CSV or xlsx."
        heading = html(value=tag("h3", "The residents") + tag("p", note, "lab-faint"))
        super().__init__([heading, self._bringer, self._mapping, self._table])
        classed(self, "lab-card")

    def take(self, roster: Roster) -> None:
        self.roster, self.is_sound, self._file, self._columns = roster, True, None, None
        self._bringer.remarks.say()

    def _read(self, file: File) -> None:
        self._understand(file, {})

    def _map(self, field: str, header: str) -> None:
        if file := self._file:
            chosen = self._chosen | {field: header or None}
            self._bringer.remarks.catching(lambda: self._understand(file, chosen))()

    def _understand(self, file: File, chosen: dict[str, str | None]) -> None:
        self._columns = residents.find_resident_columns(file, chosen)
        self._file, self._chosen, self.is_sound = file, chosen, False
        reading = residents.parse_residents(self._columns, file.name)
        require_few_enough(reading.roster, self._host)
        self.roster, self.is_sound = reading.roster, True
        self._bringer.remarks.say(f"Read {file.name}.", *reading.notices)

    def refresh(self) -> None:
        reveal(self._mapping, shown=self._columns is not None)
        reveal(self._table, shown=self.is_sound)
        if self._columns:
            headers = [(header, header) for header in dict.fromkeys(self._columns.headers)]
            for field, picker in self._pickers.items():
                offer(picker, [("None", ""), *headers], self._columns.mapping.get(field, ""))
        if self._listed is not self.roster:
            self._listed = self.roster
            frame = residents.residents_table(self.roster).drop("id")
            rows = [list(map(str, row)) for row in frame.head(MOST_ROWS_SHOWN).iter_rows()]
            header = [name.replace("_", " ").capitalize() for name in frame.columns]
            self._table.value = Table(header, rows).as_html()
            if frame.height > len(rows):
                self._table.value += tag("p", f"… and {frame.height - len(rows):,} more.")
