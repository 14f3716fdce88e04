"""The bench's questions, put to the answer card."""

from concurrent.futures import Executor
from functools import partial

from labkit.balance import Answer, rivals
from labkit.balance.answers import CAVEAT, Question, answers
from labkit.balance.draft import Draft
from labkit.balance.questions import ABOUT
from labkit.core.table import Table
from labkit.experiments.workers.chunks import run_once
from labkit.tools.model import ToolParams
from labkit.views.balance.charts import answer_chart, rivals_chart
from labkit.views.explorer.card import AnswerCard, Step, Steps, refining
from labkit.views.explorer.presentation import Figure, Presentation

KEY = "Dots are means, with a thin line for the interval. Pale bands hold 8 runs in 10."
UPLOADED = "Something that only your upload has counts as today’s with its uploaded values."
RIVALS = "Never worth picking"


def present_answer(answer: Answer, *, has_uploads: bool = False) -> Presentation:
    note = f"{KEY} {UPLOADED * has_uploads} {CAVEAT}"
    return Presentation(
        title=answer.question.title,
        answer=answer.answer,
        figures=[Figure("", partial(answer_chart, answer), note)],
        table=answer.table,
        data=answer.summary,
    )


def ask(card: AnswerCard, question: Question, draft: Draft, effort: int) -> None:
    case, today, base, runs = draft.case(question), draft.today, draft.base, question.runs * effort
    about = {name: value for name, value in case if name in ABOUT}

    def work(executor: Executor | None) -> Steps:
        every = answers(question, today, base, case, about, runs, 0, executor)
        with_intervals = (each for each in every if each.count > 1)
        return refining(with_intervals, runs, partial(present_answer, has_uploads=base != today))

    card.ask((question, case, today, base, runs), question.title, work)


def _present_rivals(survey: rivals.Survey, job: str) -> Presentation:
    before, after = survey.outdone_today, survey.outdone
    rows = [
        (
            name,
            by,
            "It is cheaper to buy" if cheaper else "Nothing",
            "New" * (name not in before["tool"]),
        )
        for name, by, cheaper in after.iter_rows()
    ]
    note = (
        f"New tools in a beginner's hands, at {job}; no luck is involved. A rival is on sale, "
        "usable as early, and no slower and no dearer to run."
    )
    return Presentation(
        title=RIVALS,
        answer=rivals.sentence(before, after),
        figures=[Figure("", partial(rivals_chart, survey.showings_today, survey.showings), note)],
        table=Table(("Outdone", "By", "In its favour", ""), rows) if rows else None,
        data=after,
    )


def ask_about_rivals(card: AnswerCard, draft: Draft, case: ToolParams) -> None:
    surveying = partial(rivals.survey, draft.today.tools, draft.tuned.tools, task=case.task_key)

    def work(executor: Executor | None) -> Steps:
        yield Step(1, _present_rivals(run_once(surveying, executor), case.job.name))

    card.ask((case, draft.today.tools), RIVALS, work, "Comparing every tool…")
