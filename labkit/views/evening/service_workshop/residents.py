"""Residents from a file: what was understood, and a way to map the headers that were not."""

from labkit.core.table import Table
from labkit.evening.definitions.roster import Roster
from labkit.evening.files import resident_tables, residents
from labkit.importing.columns import Columns
from labkit.importing.files import File
from labkit.importing.sheets import MAX_TABLE_BYTES
from labkit.views.evening.allowance import check_resident_limit
from labkit.views.evening.player import Player
from labkit.views.evening.service_workshop.file_input import FileInput
from labkit.views.kit.column_pickers import Chosen, ColumnPickers
from labkit.views.kit.controls import Box, box, button, html, reveal, tag

MAX_ROWS_SHOWN = 250


class ResidentsCard(Box):
    def __init__(self, player: Player) -> None:
        self._host, self.roster = player.host, player.game.setup.roster
        self.is_sound = True
        self._listed: Roster | None = None
        self._file_input = FileInput(
            player,
            "residents",
            lambda file: self._pickers.read(file),  # noqa: PLW0108 (it is made next)
            {
                "CSV template": lambda: resident_tables.residents_csv(self.roster),
                "Excel template": lambda: resident_tables.residents_xlsx(self.roster),
            },
            accept=".csv,.tsv,.txt,.xlsx",
            max_bytes=MAX_TABLE_BYTES,
        )
        told = self._file_input.remarks.within(player.action)
        self._pickers = ColumnPickers(residents.FIELDS, self._find, self._understand, told)
        forget = button(
            "Forget this file", player.action(lambda: self.take(player.game.setup.roster))
        )
        self._mapping = box("lab-stack", self._pickers, box("lab-row", forget))
        self._table = html("lab-table lab-long")
        note = "One row each, with a name, a household and when work ends. CSV or xlsx."
        heading = html(value=tag("h3", "The residents") + tag("p", note, "lab-faint"))
        super().__init__("lab-card", heading, self._file_input, self._mapping, self._table)

    def take(self, roster: Roster) -> None:
        self.roster, self.is_sound = roster, True
        self._pickers.forget()
        self._file_input.remarks.say()

    def _find(self, file: File, chosen: Chosen) -> Columns:
        self.is_sound = False
        return residents.find_resident_columns(file, chosen)

    def _understand(self, columns: Columns, name: str) -> None:
        reading = residents.parse_residents(columns, name)
        check_resident_limit(reading.roster, self._host)
        self.roster, self.is_sound = reading.roster, True
        self._file_input.remarks.say(f"Read {name}.", *reading.notices)

    def refresh(self) -> None:
        reveal(self._mapping, shown=self._pickers.has_a_file)
        reveal(self._table, shown=self.is_sound)
        if self._listed is not self.roster:
            self._listed = self.roster
            frame = resident_tables.residents_table(self.roster).drop("id")
            rows = [list(map(str, row)) for row in frame.head(MAX_ROWS_SHOWN).iter_rows()]
            header = [name.replace("_", " ").capitalize() for name in frame.columns]
            self._table.value = Table(header, rows).as_html()
            if frame.height > len(rows):
                self._table.value += tag("p", f"… and {frame.height - len(rows):,} more.")
