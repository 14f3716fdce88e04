"""The promises, checked against the tuned content, with a replay and a mend for those not kept."""

from collections.abc import Collection, Generator
from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets

from labkit.balance import promises_text
from labkit.balance.draft import Draft
from labkit.catalogue import Setting
from labkit.core.dotted import flattened
from labkit.core.errors import InputError, LabError
from labkit.core.tunable import figures_of
from labkit.importing.documents import parse_document
from labkit.promises.checked import Checked, Promise, checking, prepared
from labkit.promises.file import PromisesFile
from labkit.promises.search import Mend, search
from labkit.storage.home import Home
from labkit.views.kit.controls import box, button, classed, html, offer, reveal, tag, wrap
from labkit.views.kit.host import Host
from labkit.views.kit.progress import Progress
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Action
from labkit.workshop.files.folder import PROMISES

MAX_RUNS = 100_000

# By a promise's name: its result, or what is wrong with it.
Results = dict[str, Checked | str]


def promises_in(text: str) -> tuple[Promise, ...]:
    return PromisesFile.from_data(parse_document(text.encode(), PROMISES), source=PROMISES).promise


def _check_all(
    promises: list[Promise], setting: Setting, known: Results, executor: Executor | None
) -> Generator[tuple[Results, float], None, None]:
    for done, promise in enumerate(promises):
        try:
            if promise.runs > MAX_RUNS:
                raise LabError(f"The most runs here are {MAX_RUNS:,}. Use `labkit balance`.")
            for result in checking(promise, prepared(promise, setting), executor):
                yield known, (done + result.tally.tried / promise.runs) / len(promises)
            known = known | {promise.name: result}
        except LabError as error:
            faults = error.faults if isinstance(error, InputError) else [str(error)]
            known = known | {promise.name: " ".join(faults)}
        yield known, (done + 1) / len(promises)


def _numbers_of(promise: Promise) -> list[str]:
    return [name for name, value in flattened(promise.params) if type(value) in (int, float)]


def _row(name: str, result: Checked | str | None) -> str:
    stamp, detail = "checking" if result is None else "mistaken", result or ""
    if isinstance(result, Checked):
        stamp, detail = result.verdict, str(result.tally)
    words = wrap("div", [tag("b", name), tag("p", str(detail), "lab-faint")])
    return wrap(
        "div", [tag("b", stamp.capitalize(), f"lab-stamp lab-{stamp}"), words], "lab-promise"
    )


class PromisesCard(widgets.Box):  # type: ignore[misc]
    def __init__(self, host: Host, home: Home, draft: Draft, action: Action) -> None:
        self._home, self._draft = home, draft
        self._basis: object = None
        self._shown: list[Promise] | None = None
        self._results: Results = {}
        self._found: tuple[Promise, Mend] | None = None
        self._list, self._remarks = html(), Remarks()
        self._checking, self._searching = Progress(host), Progress(host)
        self._which = widgets.Dropdown(description="Promise")
        self._parameter = widgets.Dropdown(description="Figure to search")
        self._apply = button(
            "Apply the mend",
            action(self._remarks.catching(self._take_mend, afresh=False)),
            "lab-primary",
        )
        replay = button("Replay its worst run", action(self._remarks.catching(self._replay)))
        mend = button("Find the smallest mend", action(self._search))
        self._repairs = box(
            "lab-stack",
            box("lab-row lab-wrap", self._which, replay),
            box("lab-row lab-wrap", self._parameter, mend, self._apply),
            self._searching,
        )
        super().__init__([self._list, self._checking, self._repairs, self._remarks])
        classed(self, "lab-card lab-promises")

    def rest(self) -> None:
        self._checking.stop()
        self._searching.stop()
        self._shown = None

    def show(self, system: str | None, suggested: Collection[str]) -> None:
        """Those of one system, or all. ``suggested`` are figures to search, after those changed."""
        draft, fault = self._draft, ""
        figures = figures_of(draft.tuned)
        latest = list(reversed(draft.saved.changes))
        likeliest = [*(name for name in latest if name in suggested), *latest]
        names = [
            end
            for name in dict.fromkeys([*likeliest, *suggested])
            if name in figures
            for end in (
                [f"{name}.most", f"{name}.least"]
                if isinstance(figures[name].value, list)
                else [name]
            )
        ]
        try:
            every = promises_in(draft.promises)
            fault = draft.promises_doubt or ""
        except LabError as error:
            every, fault = (), str(error)
        shown = [each for each in every if system in (None, each.model)]
        own = (name for each in shown if each.model != "evening" for name in _numbers_of(each))
        names = list(dict.fromkeys([*names, *own]))
        is_same = self._basis == (draft.tuned, every)
        is_shown = is_same and shown == self._shown
        offer(self._parameter, [(n, n) for n in names], self._parameter.value if is_shown else None)
        if is_shown:
            return
        self.rest()
        self._basis, self._shown, self._found = (draft.tuned, every), shown, None
        self._remarks.say(*fault.splitlines(), classes="lab-warning")
        self._step((self._results if is_same else {}, 0))
        if to_do := [each for each in shown if each.name not in self._results]:
            setting = Setting(None, self._home, draft.tuned)
            self._checking.start(partial(_check_all, to_do, setting, self._results), self._step)

    def _step(self, step: tuple[Results, float]) -> float:
        self._results, share = step
        results = {each.name: self._results.get(each.name) for each in self._shown or ()}
        verdicts = {n: each.verdict for n, each in results.items() if isinstance(each, Checked)}
        kept = sum(verdict == "kept" for verdict in verdicts.values())
        title = (
            "Promises" if None in results.values() else f"Promises: {kept} of {len(results)} kept"
        )
        rows = [_row(name, result) for name, result in results.items()]
        self._list.value = tag("h3", title if rows else "No promises yet") + "".join(rows)
        failing = [(name, name) for name, verdict in verdicts.items() if verdict != "kept"]
        offer(self._which, failing, self._which.value)
        reveal(self._repairs, shown=bool(failing))
        reveal(self._apply, shown=self._found is not None and self._found[1].value is not None)
        return share

    def _chosen(self) -> Checked:
        result = self._results.get(self._which.value)
        if not isinstance(result, Checked):
            raise LabError("That promise is being checked again. Wait for its verdict.")
        return result

    def _replay(self) -> None:
        self._remarks.say(*self._chosen().replay().story)

    def _search(self) -> None:
        result, name, steps = self._chosen(), self._parameter.value, iter(range(10**9))
        if name is None:
            raise LabError("There is no figure to search.")
        promise = next(each for each in self._shown or () if each.name == result.name)

        def step(mend: Mend | None) -> float:
            self._found = (promise, mend) if mend else None
            lines = [repr(mend) if mend else "Searching…"]
            if mend and mend.value is not None and promises_text.sets(promise.params, name):
                lines.append(f"The promise sets {name} itself, so this mend changes the promise.")
            self._remarks.say(*lines, classes="lab-news")
            self._step((self._results, 1))
            return 1 - 0.99 ** next(steps)  # how long it will take is not known

        self._searching.start(partial(search, result.tally, result.subject, name, None), step)

    def _take_mend(self) -> None:
        if self._found is None:
            return
        (promise, mend), draft = self._found, self._draft
        if self._basis != (draft.tuned, promises_in(draft.promises)):
            raise LabError("The figures or the promises have changed since. Search again.")
        if promises_text.sets(promise.params, mend.parameter):
            text = promises_text.with_param(
                draft.promises, promise.name, mend.parameter, mend.value
            )
            draft.promise(text)
        else:
            draft.change({mend.parameter: mend.value})
