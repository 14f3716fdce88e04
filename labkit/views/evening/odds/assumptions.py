"""Which assumptions decide the answer."""

from concurrent.futures import Executor
from dataclasses import replace

from labkit.evening.model import OUTCOME, assumption_ranges, evening_model
from labkit.experiments.sobol import Sensitivity, analyse
from labkit.views.evening.allowance import check_work_limit
from labkit.views.evening.player import Player
from labkit.views.explorer.answers.assumptions import present_sensitivity
from labkit.views.explorer.card import AnswerCard, Steps, finishing
from labkit.views.explorer.presentation import Presentation

SAMPLES = 256
NOTE = (
    "Each assumption is varied over a plausible range, with and without the design. Check first "
    "the ones that the answer depends on most."
)


class AssumptionsTab(AnswerCard):
    def __init__(self, player: Player) -> None:
        super().__init__(player.host, player.action)
        self._player = player

    def refresh(self) -> None:
        setup, content = self._player.game.setup.replace(run=None), self._player.game.content

        def work(executor: Executor | None) -> Steps:
            model, (ranges, labels) = evening_model(content), assumption_ranges(setup)

            def present(result: Sensitivity) -> Presentation:
                result.subject = "how many more get their evening"
                shown = present_sensitivity(result, labels)
                return replace(shown, title=setup.title, caveat=NOTE)

            check_work_limit(setup, 2 * SAMPLES * (len(ranges) + 3))
            arms = (setup.original(), setup)
            steps = analyse(model, arms, ranges, OUTCOME, SAMPLES, setup.seed, executor)
            yield from finishing(steps, present)

        if setup == setup.original():
            advice = "Build something first: with no change, there is no answer to decide."
            self.say(setup.title, advice, NOTE)
        else:
            self.ask(setup, setup.title, work, "Trying other assumptions…")
