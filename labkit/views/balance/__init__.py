"""The balance bench on screen."""

from labkit.balance import Answer
from labkit.importing.files import PathLike
from labkit.storage.home import Home
from labkit.views.balance.answering import AnswerCard
from labkit.views.balance.view import BenchView
from labkit.views.kit.controls import box, close_tree, stylesheet
from labkit.views.kit.host import JupyterHost

__all__ = ["BenchView", "bench", "show"]


def bench(*, home: Home | None = None, content: PathLike | None = None) -> BenchView:
    """The bench in a notebook cell. ``content`` is your own folder of figures."""
    return BenchView(JupyterHost(), Home(home or Home.default()), content)


class _Shown(AnswerCard):
    def __repr__(self) -> str:
        return "An answer with its chart (run this cell in JupyterLab to see it)"


def show(answer: Answer) -> AnswerCard:
    """What ``ask`` returned, as a sentence, a chart and a table."""
    host = JupyterHost()
    card = _Shown(host)
    card.show(answer)
    card.children = [stylesheet(), box("lab-page", *card.children, card.table)]
    card.add_class("lab")
    host.on_close(lambda: close_tree(card))
    return card
