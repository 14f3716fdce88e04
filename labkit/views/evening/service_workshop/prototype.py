"""Remix a service, see what it would do, and take it away as a pack."""

from functools import partial

import ipywidgets as widgets

from labkit.core.errors import InputError, LabError
from labkit.evening.definitions.design import Design
from labkit.evening.definitions.hours import END
from labkit.evening.definitions.pack import PROTOTYPE
from labkit.evening.definitions.service import Service
from labkit.evening.files import packs, prompt
from labkit.evening.report import summary
from labkit.evening.rules.run import Run
from labkit.importing.files import File
from labkit.views.evening import charts
from labkit.views.evening.builder import placement_facts
from labkit.views.evening.player import Player
from labkit.views.kit.chart import ChartSlot
from labkit.views.kit.controls import Box, box, button, flag, html, offer, reveal, section, tag
from labkit.views.kit.form import Form, titled_fields
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Download


class PrototypeTab(Box):
    def __init__(self, player: Player) -> None:
        self._player, self._game = player, player.game
        self._previewed: object = None
        self._form = Form(player.action, self._edit)
        self._start_from = player.dropdown("Start from", self._copy)
        self._room = player.dropdown("Room", partial(setattr, player, "room"))
        self._try = button("Try the prototype", player.action(self._start_trial), "lab-primary")
        self._answer, self._chart = html(), ChartSlot(player.host)
        outcome = box("lab-card", self._answer, box("lab-row", self._try, self._room), self._chart)
        editor = section("Your prototype", self._start_from, self._form)
        left = box("lab-stack", editor, self._pasting())
        super().__init__(
            "lab-columns lab-ragged", left, box("lab-stack", outcome, self._exporting())
        )

    @property
    def _service(self) -> Service:
        """The prototype, or before the first edit, the service that it will start from."""
        first = next(iter(self._game.services.values()))
        return self._game.prototype or first.replace(id=PROTOTYPE)

    def _edit(self, changes: dict[str, object]) -> None:
        self._game.set_prototype(self._service.replace(**changes))

    def _take(self, service: Service) -> None:
        self._game.replace_prototype(service)
        self._form.discard_edits()

    def _copy(self, service_id: str) -> None:
        if service_id:
            self._take(self._game.services[service_id])

    def _sound_service(self) -> Service:
        if self._form.pending:
            raise LabError("The form has a value that was refused. Mend it first.")
        return self._service

    def _start_trial(self) -> None:
        service = self._sound_service()
        self._player.start_trial(Design().place(self._player.room, service))
        self._game.set_prototype(service)

    def _pasting(self) -> widgets.Box:
        action = self._player.action
        self._paste = widgets.Textarea(rows=7, description="JSON", placeholder="{ … }")
        self._faults = widgets.Textarea(rows=6, description="To hand back")
        self._pasted = Remarks()
        reveal(self._faults, shown=False)
        return section(
            "Or ask an AI, and paste its answer",
            box(
                "lab-row lab-wrap",
                Download(
                    "Download a prompt",
                    action,
                    lambda: File("prompt.md", prompt.prompt(self._service).encode()),
                ),
                Download(
                    "Download the schema",
                    action,
                    lambda: File("service.schema.json", prompt.schema().encode()),
                ),
            ),
            box("lab-entry", self._paste),
            box("lab-row", button("Use this JSON", action(self._use_paste))),
            self._pasted,
            box("lab-entry", self._faults),
            note="labkit calls no AI and runs nothing you paste. Treat the figures as guesses.",
        )

    def _use_paste(self) -> None:
        file = File("The pasted text", self._paste.value.encode(errors="replace"))
        try:
            definitions, notices = packs.read_definitions(file)
            self._take(packs.only_service(definitions, file.name))
        except InputError as error:
            self._pasted.say("Refused; the prototype is as it was.", classes="lab-warning")
            self._faults.value = prompt.corrections(error)
            reveal(self._faults, shown=True)
        else:
            self._pasted.say(f"{self._service.name} is now the prototype.", *notices)
            reveal(self._faults, shown=False)

    def _exporting(self) -> widgets.Box:
        namespace = widgets.Text(packs.DEFAULT_NAMESPACE, description="Namespace")
        version = widgets.Text(packs.DEFAULT_VERSION, description="Version")
        remarks = Remarks()
        action = remarks.within(self._player.action)

        def export() -> File:
            service = self._sound_service()
            return packs.zipped(
                packs.pack_of(service, namespace=namespace.value.strip(), version=version.value)
            )

        return section(
            "Share it",
            box("lab-form", box("lab-entry", namespace), box("lab-entry", version)),
            box("lab-row", Download("Download the pack", action, export)),
            remarks,
            note="A .cbmod.zip for labkit or the game Courtyard Block. Give each of your packs a "
            "namespace of its own.",
        )

    def refresh(self) -> None:
        game, room = self._game, self._player.room
        sources = [(each.name, each.id) for each in game.content.services.values()]
        offer(self._start_from, [("Choose a service…", ""), *sources], "")
        rooms = range(1, len(game.setup.scenario.layout.rooms) + 1)
        offer(self._room, [(f"Room {n}", n) for n in rooms], room)
        currency = game.setup.scenario.currency
        self._form.show(titled_fields(Service), partial(getattr, self._service), currency=currency)
        if self._previewed != (wanted := (self._service, room, game.neighbourhood)):
            self._previewed = wanted
            self._preview(Design().place(room, self._service))

    def _preview(self, design: Design) -> None:
        original = self._game.neighbourhood
        kicker = tag("p", "This prototype alone, against the original", "lab-kicker")
        try:
            after = Run(original.replace(design=design), END)
        except LabError as error:
            self._answer.value = kicker + tag("p", str(error), "lab-warning")
            after = None
        self._try.disabled = after is None
        reveal(self._chart, shown=after is not None)
        if after:
            before = Run(original, END)
            facts = placement_facts(after.setup, after.setup.placed[0])
            look = flag(summary.lost_dinners(before, after))
            self._answer.value = kicker + tag("h2", summary.answer(before, after), look) + facts
            self._chart.show(partial(charts.residents_chart, before, after))
