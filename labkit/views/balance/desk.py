"""Files in and out: a character, a list of items, promises, and the tuned values."""

import ipywidgets as widgets

from labkit.balance import files
from labkit.balance.draft import Draft
from labkit.core.columns import Columns
from labkit.core.documents import MEGABYTE
from labkit.core.files import File
from labkit.core.sheets import MOST_TABLE_BYTES
from labkit.core.table import Table
from labkit.core.units import counted
from labkit.views.balance.promising import promises_in
from labkit.views.column_pickers import ColumnPickers
from labkit.views.controls import Confirming, box, button, classed, html, section
from labkit.views.remarks import Remarks
from labkit.views.transfer import Action, Download, Upload
from labkit.workshop import item_lists
from labkit.workshop.folder import PROMISES

MAPPED = ("kind", "price", "reluctance", *item_lists.TIMES)


class ItemsCard(widgets.Box):  # type: ignore[misc]
    def __init__(self, draft: Draft, action: Action) -> None:
        self._draft, self._remarks, self._table = draft, Remarks(), html("lab-table lab-long")
        self._before, told = draft.tuned.items, self._remarks.within(action)
        self._mapping = ColumnPickers(MAPPED, item_lists.find_item_columns, self._take, told)
        accept = ".csv,.tsv,.txt,.xlsx"
        upload = Upload(
            "Upload items", told, self._read, accept=accept, most_bytes=MOST_TABLE_BYTES
        )
        template = Download("These as CSV", told, lambda: item_lists.items_csv(draft.tuned.items))
        note = "One row each: kind, price, reluctance and both work times. CSV or xlsx."
        parts = (
            box("lab-row lab-wrap", upload, template),
            self._remarks,
            self._mapping,
            self._table,
        )
        super().__init__(section("Your items", *parts, note=note).children)
        classed(self, "lab-card")

    def _read(self, file: File) -> None:
        self._before = self._draft.tuned.items  # so that no mapping inherits from an earlier one
        self._mapping.read(file)

    def _take(self, columns: Columns, name: str) -> None:
        listed = item_lists.parse_item_list(columns, name, self._before)
        self._draft.bring({"items": listed.goods})
        self._remarks.say(f"Read {name}.", *listed.notices)

    def show(self) -> None:
        frame = item_lists.items_table(self._draft.tuned.items).select("name", *MAPPED[1:])
        header = ("Item", "Price", "Reluctance", "Level up, s", "Destroy, s")
        self._table.value = Table(header, frame.fill_null("usual").rows()).as_html()


class Desk(widgets.Box):  # type: ignore[misc]
    def __init__(self, draft: Draft, action: Action) -> None:
        self._draft, self._brought, self._taken = draft, Remarks(), Remarks()
        self._items, taking = ItemsCard(draft, action), self._taken.within(action)
        upload = Upload(
            "Upload content",
            self._brought.within(action),
            self._bring,
            accept=".toml,.json",
            most_bytes=MEGABYTE,
            multiple=True,
        )
        template = Download(
            "This one as TOML", action, lambda: files.part_file(draft.tuned, "tinkerer")
        )
        character = section(
            "Your character",
            box("lab-row lab-wrap", upload, template),
            self._brought,
            note="A tinkerer.toml with states of your own, or any other content file.",
        )
        downloads = (
            Download("Content file", taking, lambda: files.as_toml(draft.tuned)),
            Download("JSON for a game engine", taking, lambda: files.as_json(draft.tuned)),
        )
        adopt = Confirming("Play with these", "Make them today’s", taking(self._adopt))
        tuned = section(
            "The tuned values",
            box("lab-row lab-wrap", *downloads, adopt),
            self._taken,
            note="The bench changes nothing in the room or the yard until you play with them.",
        )
        super().__init__([box("lab-stack", character, tuned), self._items])
        classed(self, "lab-columns lab-ragged")

    def _bring(self, *brought: File) -> None:
        self._draft.bring({n: e for file in brought for n, e in files.parts_in(file).items()})
        character = self._draft.tuned.tinkerer
        self._brought.say(
            f"Read {', '.join(file.name for file in brought)}.",
            f"{character.name} has {counted(len(character.states), 'state')} and works "
            f"{character.working_share():.1%} of the time.",
        )

    def _adopt(self) -> None:
        attic = self._draft.adopt()
        kept = f" The files that they replace are in {attic}, in your content folder." * bool(attic)
        self._taken.say(f"The room and the yard now play with these.{kept}")

    def show(self) -> None:
        self._items.show()


class PromisesEditor(widgets.Box):  # type: ignore[misc]
    """What was typed stays in the box until it is sound."""

    def __init__(self, draft: Draft, action: Action) -> None:
        self._draft, self._remarks, self._shown = draft, Remarks(), ""
        self._text = classed(widgets.Textarea(description=PROMISES), "lab-code lab-unlabelled")
        told = self._remarks.within(action)
        row = box(
            "lab-row lab-wrap",
            button("Check these", told(lambda: self._take(self._text.value)), "lab-primary"),
            Upload("Upload promises", told, self._read, accept=".toml", most_bytes=MEGABYTE),
            Download("Download", told, lambda: File(PROMISES, self._text.value.encode())),
        )
        note = "The same file that the command labkit balance checks in a CI job."
        super().__init__(
            section("Your promises", self._text, row, self._remarks, note=note).children
        )
        classed(self, "lab-card")

    def _read(self, file: File) -> None:
        self._take(file.text(most_bytes=MEGABYTE))

    def _take(self, text: str) -> None:
        promises_in(text)
        self._draft.promise(text)

    def show(self) -> None:
        if (text := self._draft.promises) != self._shown:
            self._text.value = self._shown = text
