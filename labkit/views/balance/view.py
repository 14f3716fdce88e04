"""The bench on one screen: a question, the change beside it, and the promises below."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from labkit.balance.draft import Draft
from labkit.balance.questions import ABOUT, QUESTIONS
from labkit.core.number_text import show_figure
from labkit.core.tunable import figures_of
from labkit.importing.files import PathLike
from labkit.storage.home import Home
from labkit.tools.model import ToolParams
from labkit.views.balance.answering import RIVALS, ask, ask_about_rivals
from labkit.views.balance.desk import Desk, PromisesEditor
from labkit.views.balance.knobs import Knobs, groups_for
from labkit.views.balance.promising import agenda_of
from labkit.views.explorer.card import AnswerCard
from labkit.views.explorer.promises_card import PromisesCard
from labkit.views.kit.bindings import Bindings
from labkit.views.kit.controls import Confirming, box, button, html, reveal, set_class, tag
from labkit.views.kit.earlier_saves import SavesDrawer
from labkit.views.kit.frame import Framed
from labkit.views.kit.host import Callback, Host
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.tabs import Tabs
from labkit.workshop import Content

FOLLOW_SECONDS = 2
TABS = {
    "tinkerer": "Tinkerer",
    "familiar": "Familiar",
    "tools": "Tools",
    "promises": "Promises",
    "files": "Your files",
}
EFFORTS = {"A quick look": 1, "Five times as many": 5, "Twenty times as many": 20}


class BenchView(Framed):
    """What ``bench`` returns."""

    def __init__(self, host: Host, home: Home, content: PathLike | None = None) -> None:
        self._host, self._home, self._draft = host, home, Draft(home, content)
        draft, action = self._draft, self._action
        self._asked = {each.system: each.title for each in reversed(QUESTIONS.values())}
        self._tab, self._remarks, self._problems = "tinkerer", Remarks(), Remarks()
        self._tabs = Tabs(TABS, partial(setattr, self, "_tab"), action)
        systems = {each.title: each.system for each in QUESTIONS.values()} | {RIVALS: "tools"}
        titles = {(system, title): title for title, system in systems.items()}
        self._questions = Tabs(
            titles, lambda key: self._asked.update([key]), action, "lab-subtabs lab-wrap"
        )
        self._effort = widgets.Dropdown(options=EFFORTS, description="Runs")
        Bindings(action).bind(self._effort, lambda _effort: None)
        self._changes = html("lab-note lab-grow lab-roomy")
        self._back = Confirming("Back to today", "Drop the change", action(draft.start_over))
        self._undo = button("Undo that", action(draft.undo))
        self._saves = SavesDrawer(draft.autosaves, draft.reopen, action)
        self._card, self._promises = AnswerCard(host, action), PromisesCard(host, action)
        self._knobs = Knobs(draft, action)
        self._editor, self._desk = PromisesEditor(draft, action), Desk(draft, action)
        self._asking = box(
            "lab-stack", box("lab-row lab-wrap", self._questions, self._effort), self._card.lead
        )
        results = box("lab-stack lab-results", self._asking, self._promises, self._card.details)
        self._body = box("lab-aside", results, self._knobs, self._editor)
        title = tag("h1", "The balance bench") + tag("p", "Change a figure, and see what follows")
        page = box(
            "lab-page",
            box("lab-header", html("lab-title", title), self._tabs, self._saves.handle),
            self._saves,
            box("lab-row lab-wrap", self._changes, self._undo, self._back),
            self._problems,
            self._remarks,
            self._body,
            self._desk,
        )
        super().__init__(host, home, page, content)
        self._refresh()
        host.on_close(
            host.every(FOLLOW_SECONDS, lambda: self._refresh() if draft.follow() else None)
        )

    @property
    def content(self) -> Content:
        """The tuned content, as it stands on screen."""
        return self._draft.tuned

    def _action(self, work: Callable[[], object]) -> Callback:
        def act() -> None:
            self._draft.follow()
            self._remarks.catching(work)()
            self._refresh()

        return lambda: self._host.call(act)

    def _refresh(self) -> None:
        draft, tab = self._draft, self._tab
        problems = [*draft.problem.splitlines(), *filter(None, [draft.notice])]
        self._problems.say(*problems, classes="lab-warning")
        self._show_changes()
        self._tabs.mark(tab)
        self._questions.mark((tab, self._asked.get(tab)))
        for (system, _), each in self._questions.buttons.items():
            reveal(each, shown=system == tab)
        for part in (self._asking, self._card.details, self._knobs):
            reveal(part, shown=tab in self._asked)
        reveal(self._editor, shown=tab == "promises")
        reveal(self._desk, shown=tab == "files")
        reveal(self._body, shown=tab != "files")
        set_class(self._body, "lab-halves", on=tab == "promises")
        if tab in self._asked:
            self._remarks.catching(partial(self._ask, tab), afresh=False)()
            return
        self._card.rest()
        if tab == "promises":
            self._remarks.catching(self._editor.show, afresh=False)()
            self._promises.show(agenda_of(draft, self._home, None, ()))
        else:
            self._promises.rest()
            self._desk.show()

    def _ask(self, system: str) -> None:
        title, own = self._asked[system], [q for q in QUESTIONS.values() if q.system == system]
        question = next((each for each in own if each.title == title), own[0])
        case = self._draft.case(question)
        self._knobs.show(question)
        reveal(self._effort, shown=title != RIVALS)
        if title == RIVALS and isinstance(case, ToolParams):
            ask_about_rivals(self._card, self._draft, case)
        else:
            ask(self._card, question, self._draft, self._effort.value)
        on_screen = [name for group in groups_for(case).values() for name in group]
        self._promises.show(agenda_of(self._draft, self._home, system, on_screen))

    def _show_changes(self) -> None:
        saved, today = self._draft.saved, figures_of(self._draft.today)
        changes = [f"your own {part}" for part in saved.brought] + [
            f"{name} {show_figure(value)}"
            + (f" (today {show_figure(today[name].value)})" if name in today else "")
            for name, value in saved.changes.items()
        ]
        supposed = saved.situations.get(self._tab, {}).items()
        changes += [f"{name} {show_figure(value)}" for name, value in supposed if name not in ABOUT]
        text = f"Changed: {'; '.join(changes)}." if changes else "These are today’s figures."
        self._changes.value = tag("p", text)
        reveal(self._undo, shown=self._draft.can_undo)
        self._saves.refresh()
        reveal(self._back, shown=bool(changes or any(saved.situations.values())))

    def __repr__(self) -> str:
        return "The balance bench (run this cell in JupyterLab to use it)"
