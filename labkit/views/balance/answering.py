"""One answer at a time: its sentence, its chart and its table."""

from collections.abc import Generator
from concurrent.futures import Executor
from functools import partial

import ipywidgets as widgets

from labkit.balance import Answer, rivals
from labkit.balance.answers import CAVEAT, Question, answers
from labkit.balance.draft import Draft
from labkit.balance.questions import ABOUT
from labkit.core.table import Table
from labkit.experiments.workers.chunks import run_chunks
from labkit.tools.model import ToolParams
from labkit.views.balance.charts import answer_chart, rivals_chart
from labkit.views.kit.chart import REDRAW_SECONDS, ChartSlot
from labkit.views.kit.controls import box, classed, headline, html, reveal, tag
from labkit.views.kit.host import Host
from labkit.views.kit.progress import Progress

KEY = "Dots are means, with a thin line for the interval. Pale bands hold 8 runs in 10."
UPLOADED = "Something that only your upload has counts as today’s with its uploaded values."


class AnswerCard(widgets.Box):  # type: ignore[misc]
    """``table`` is for the caller to place."""

    def __init__(self, host: Host) -> None:
        self._host, self._drawn_at, self._has_uploads = host, 0.0, False
        self._asked: object = None
        self._answer: Answer | None = None
        self._words, self._note, self._chart = html(), html("lab-note"), ChartSlot(host)
        self._progress, self.table = Progress(host), html("lab-card lab-table lab-long")
        super().__init__([box("lab-card", self._words, self._progress, self._chart, self._note)])
        classed(self, "lab-stack")

    def _say(self, kicker: str, sentence: str) -> None:
        self._words.value = headline(kicker, sentence)

    def show(self, answer: Answer, *, draws: bool = True) -> None:
        self._say(answer.question.title, answer.answer)
        self._note.value = tag("p", f"{KEY} {UPLOADED * self._has_uploads} {CAVEAT}")
        self.table.value = answer.table.as_html()
        reveal(self.table, shown=True)
        if draws:
            self._draw(partial(answer_chart, answer))

    def _draw(self, make: partial) -> None:  # type: ignore[type-arg]
        self._chart.remove_class("lab-stale")
        self._chart.show(make)
        self._drawn_at = self._host.now()

    def rest(self) -> None:
        """Out of sight, it leaves the workers to others."""
        self._progress.stop()
        self._asked = None

    def ask(self, question: Question, draft: Draft, effort: int) -> None:
        case, today, runs = draft.case(question), draft.today, question.runs * effort
        base = draft.base
        if self._asked == (asked := (question, case, today, base, runs)):
            return
        self._asked, self._answer, self._drawn_at = asked, None, self._host.now()
        self._has_uploads = base != today
        about = {name: value for name, value in case if name in ABOUT}

        def steps(executor: Executor | None) -> Generator[Answer, None, None]:
            for answer in answers(question, today, base, case, about, runs, 0, executor):
                if answer.count > 1 and answer.rows:  # worked out here, off the interface's thread
                    yield answer

        def step(answer: Answer) -> float:
            self._answer = answer
            is_due = self._host.now() - self._drawn_at > REDRAW_SECONDS
            self.show(answer, draws=is_due or answer.count == runs)
            return answer.count / runs

        def end() -> None:
            if self._answer is None:
                self._say(question.title, "There is no answer.")

        self._begin(question.title, "Running the first of them…")
        self._progress.start(steps, step, end)

    def _begin(self, kicker: str, sentence: str) -> None:
        self._say(kicker, sentence)
        self._chart.add_class("lab-stale")
        reveal(self.table, shown=False)

    def ask_about_rivals(self, title: str, draft: Draft, case: ToolParams) -> None:
        today, tuned = draft.today.tools, draft.tuned.tools
        if self._asked == (asked := (title, case, today)):
            return
        self._asked = asked

        def steps(executor: Executor | None) -> Generator[rivals.Survey, None, None]:
            surveying = partial(rivals.survey, today, task=case.task_key)
            yield from run_chunks(surveying, [tuned], executor)

        self._begin(title, "Comparing every tool…")
        self._progress.start(steps, partial(self._show_rivals, title, case))

    def _show_rivals(self, title: str, case: ToolParams, survey: rivals.Survey) -> float:
        before, after = survey.outdone_today, survey.outdone
        self._say(title, rivals.sentence(before, after))
        rows = [
            (
                name,
                better,
                "It is cheaper to buy" if cheaper else "Nothing",
                "" if name in before["tool"] else "New",
            )
            for name, better, cheaper in after.iter_rows()
        ]
        self.table.value = Table(("Outdone", "By", "In its favour", ""), rows).as_html()
        reveal(self.table, shown=bool(rows))
        self._note.value = tag(
            "p",
            f"New tools in a beginner's hands, at {case.job.name}; no luck is involved. A rival is "
            "on sale, usable as early, and no slower and no dearer to run.",
        )
        self._draw(partial(rivals_chart, survey.showings_today, survey.showings))
        return 1
