"""Open a town: the example, an uploaded map or zip, and tables for it."""

from collections.abc import Generator
from concurrent.futures import Executor
from functools import partial

from labkit.core.arguments import whole
from labkit.core.errors import LabError, quote
from labkit.core.units import counted
from labkit.experiments.parameters import Parameter
from labkit.importing.files import File
from labkit.planning.planner import CORRECTIONS, PROPOSALS
from labkit.planning.towns import Packed, example
from labkit.planning.uploads import ALONE, MAP, SHARED, Import
from labkit.town.files.tables import MAX_BYTES
from labkit.town.map.geometry import Area
from labkit.views.kit.column_pickers import ENCODINGS
from labkit.views.kit.controls import Box, box, button, html, reveal, section, tag
from labkit.views.kit.form import Form
from labkit.views.kit.progress import Progress
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Download, Upload
from labkit.views.town.desk import Desk
from labkit.views.town.downloads import town_file
from labkit.views.town.wording import OPTIONS, on_screen

HOW = (
    "On openstreetmap.org, go to your area and press Export. Include the shops that people use. "
    "A town that you downloaded here opens too. The example, Millford, is invented."
)
TABLES = "If you have them, add your own tables. What they leave out is drawn from typical shares."
_OPTIONS = {
    "area": Parameter(None, kind=str | None, label=OPTIONS["area"]),
    "count": Parameter(None, kind=int | None, low=1, label=OPTIONS["count"]),
    "column": Parameter(None, kind=str | None, label=OPTIONS["column"]),
    "encoding": Parameter(choices=tuple(ENCODINGS), label=OPTIONS["encoding"]),
}
_NOTES = {
    "area": "West,south,east,north",
    "count": "Sampled from the rows or the homes",
    "column": "Such as size=Occupants; cars=Autos",
}
_OFFERED = {MAP: ("area", "count"), "outlets": ("column", "encoding")}

Options = dict[str, object]


def _columns(typed: str) -> dict[str, str | None]:
    pairs = [each.partition("=") for each in typed.split(";") if each.strip()]
    for field, _, _ in (each for each in pairs if not each[1]):
        raise LabError(f"Write {quote(field.strip())} like size=Occupants.")
    return {field.strip(): header.strip() or None for field, _, header in pairs}


def _with_options(files: dict[str, File], options: Options) -> Import:
    area, count = options.get("area"), options.get("count")
    return Import(
        files,
        Area.read(area) if area else None,
        None if count is None else whole("count", count, 1, ALONE.households),
        _columns(str(options.get("column") or "")),
        ENCODINGS.get(str(options.get("encoding"))) or None,
    )


class Opening(Box):
    """The last upload is kept, so that it can be read again with other options."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._remarks = desk, Remarks()
        self._limits = SHARED if desk.host.is_shared else ALONE
        self._files, self._options = dict[str, File](), Options()
        self._made: str | None = None  # the key of the town that the last upload has made
        self._households: tuple[File, Options] | None = None
        self._progress = Progress(desk.host, may_hang=True)
        action = self._remarks.within(desk.action)
        self._form, self._reading = Form(action, self._read_again), html()

        def upload(label: str, noun: str, accept: str, most: int) -> Upload:
            most = min(most, self._limits.upload_bytes)
            return Upload(label, action, partial(self._take, noun), accept=accept, max_bytes=most)

        towns = [
            upload("Upload a map", MAP, "", ALONE.upload_bytes),
            button("Open the example", action(lambda: self._open(example()))),
        ]
        if offered := desk.planner.offered:
            towns += [button(f"Open {offered.town.name}", action(partial(self._open, offered)))]
        towns += [Download("Download the town", action, lambda: town_file(desk.town))]
        tables = [
            upload("Households", "households", ".csv,.tsv,.txt,.xlsx", MAX_BYTES),
            upload("People", "people", ".csv,.tsv,.txt,.xlsx", MAX_BYTES),
            upload("Outlets", "outlets", ".csv,.tsv,.txt,.xlsx,.geojson,.json", MAX_BYTES),
        ]
        self._again = box("lab-group", self._reading, self._form)
        card = section(
            "Your own town",
            box("lab-row lab-wrap", *towns),
            html("lab-note", tag("p", TABLES)),
            box("lab-row lab-wrap", *tables),
            self._progress,
            self._remarks,
            self._again,
            note=HOW,
        )
        super().__init__("lab-card", *card.children)

    def refresh(self) -> None:
        if self._made not in (None, self._desk.planner.work.town):  # it was undone, for example
            self._forget()
            self._remarks.say()
        reveal(self._again, shown=bool(self._files))
        if self._files:
            noun, file = list(self._files.items())[-1]
            self._reading.value = tag("h4", f"To read {file.name} in another way")
            self._form.show(
                {"": {name: _OPTIONS[name] for name in _OFFERED.get(noun, _OPTIONS)}},
                ({"encoding": next(iter(ENCODINGS))} | self._options).get,
                notes=_NOTES,
            )

    def _forget(self) -> None:
        self._progress.stop()
        self._files, self._households, self._made = {}, None, None

    def _open(self, packed: Packed) -> None:
        self._forget()
        self._desk.planner.open(packed)

    def _take(self, noun: str, file: File) -> None:
        files, options = {noun: file}, Options()
        if noun != MAP and self._progress.is_running:
            raise LabError(f"The last file is still being read. Upload {file.name} after that.")
        if noun == "people":
            if self._households is None:
                raise LabError("Upload the households first, and then their people.")
            files, options = {"households": self._households[0], **files}, self._households[1]
        self._files, self._options, self._made = files, dict(options), None
        self._form.discard_edits()
        self._read_again({})

    def _read_again(self, changes: Options) -> None:
        request = _with_options(self._files, options := self._options | changes)
        self._options, town = options, self._desk.planner.town

        def steps(executor: Executor | None) -> Generator[Packed | LabError, None, None]:
            try:
                yield from request.steps(town, self._limits, executor)
            except LabError as error:
                yield error

        def arrive(step: Packed | LabError) -> float:
            self._desk.action(self._remarks.catching(partial(settle, step)))()
            return 1

        def settle(step: Packed | LabError) -> None:
            if isinstance(step, LabError):
                raise LabError(f"{on_screen(str(step))}\nThe open town is as it was.")
            if MAP not in request.files and self._desk.planner.town is not town:
                raise LabError("The town was changed while that was being read. Upload it again.")
            self._accept(request, options, step)

        self._progress.start(steps, arrive)

    def _accept(self, request: Import, options: Options, packed: Packed) -> None:
        if "households" in request.files:
            self._households = request.files["households"], options
        elif MAP in request.files:
            self._households = None
        is_new = MAP in request.files and self._made is None
        in_the_zip = MAP not in request.files  # a table is added to the town as corrected
        self._desk.planner.open(
            packed, () if is_new else PROPOSALS + CORRECTIONS * (not in_the_zip)
        )
        self._made = packed.key
        town, name = self._desk.town, list(request.files.values())[-1].name
        households, outlets = (
            counted(town.households.height, "household"),
            counted(len(town.shops), "outlet"),
        )
        self._remarks.say(
            f"Read {name}. {town.name} now has {households} and {outlets}."
            + " Your work on the last town is under Earlier saves." * is_new
        )
