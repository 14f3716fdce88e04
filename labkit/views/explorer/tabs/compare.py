"""Compare: the design in the form against the original, a replay, and a ranking of pinned ones."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import ipywidgets as widgets

from labkit.core.luck import Luck
from labkit.experiments.auditing import audit_arms
from labkit.experiments.evaluation import replay
from labkit.experiments.matching import refine
from labkit.experiments.paired import Matched
from labkit.experiments.ranking import Ranking, rankings
from labkit.experiments.replication import Replicated, replications
from labkit.experiments.workers.chunks import run_once
from labkit.exploring import recipes
from labkit.exploring.exploration import Exploration
from labkit.views.explorer.answers.designs import present_ranking
from labkit.views.explorer.answers.replay import present_replay
from labkit.views.explorer.answers.runs import present_matched, present_replicated
from labkit.views.explorer.card import AnswerCard, Step, Steps, refining
from labkit.views.explorer.presentation import Presentation
from labkit.views.explorer.tabs.base import Tab
from labkit.views.kit.controls import box, button, offer, reveal
from labkit.views.kit.host import Host
from labkit.views.kit.transfer import Action


class CompareTab(Tab):
    TITLE = "Compare"
    NEEDS_MEASURES = False

    def __init__(self, host: Host, exploration: Exploration, action: Action) -> None:
        self._replay = AnswerCard(host, action, may_hang=True)
        super().__init__(host, exploration, action, picked=self._replay)
        self._compared: object = None
        self._pinned = widgets.Dropdown(description="Pinned")
        unpin = button("Unpin it", action(lambda: exploration.unpin(self._pinned.value)))
        self._ranking = AnswerCard(host, action, self._pinned, unpin, may_hang=True)
        self._ranked = box("lab-stack", self._ranking.lead, self._ranking.details)
        self.extras.children = [self._ranked]
        self.extras.add_class("lab-later")
        self._close_replay()

    def rest(self) -> None:
        super().rest()
        self._ranking.rest()
        self._close_replay()

    def ask(self) -> None:
        self._compare()
        reveal(self._ranked, shown=bool(self.exploration.pins))
        if self.exploration.pins:
            self._rank()
        else:
            self._ranking.rest()

    def _compare(self) -> None:
        exploration, work = self.exploration, self.exploration.work
        source, original, design = exploration.source, exploration.original, exploration.design
        model, runs, is_changed = source.model, work.runs, bool(design.differences_from(original))
        designs = (original, design) if is_changed else (design,)
        arms = tuple(each.params for each in designs)
        title = design.title(original) if is_changed else "The model as it stands"
        self.check_work(runs * len(arms))

        def present(result: Matched | Replicated) -> Presentation:
            measures = result.summary["measure"].to_list()
            exploration.learn(source, measures)
            result = replace(result, model=exploration.described(measures))
            pick = partial(self._ask_for_replay, result)
            if isinstance(result, Matched):
                shown, function = present_matched(result, pick), "matched"
            else:
                shown, function = present_replicated(result, pick), "replicate"
            values = (recipes.literals(source, each.values) for each in designs)
            recipe = recipes.analysis(source, function, *values, runs=result.count)
            return replace(shown, title=title, recipe=recipe)

        def steps(executor: Executor | None) -> Steps:
            audit = audit_arms(model, arms, 0, executor)
            results = (
                refine(model, (arms[0], arms[1]), runs, 0, executor, None, audit)
                if is_changed
                else replications(model, arms[0], runs, 0, executor, None, audit)
            )
            return refining(results, runs, present)

        inputs = source, [each.stored for each in designs], runs, work.outcome, work.better
        if inputs != self._compared:
            self._compared = inputs
            self._close_replay()
        self.card.ask(inputs, title, steps, on_change=self.refresh_soon)

    def _close_replay(self) -> None:
        self._replay.say("", "")
        reveal(self._replay, shown=False)

    def _ask_for_replay(self, result: Matched | Replicated, run: int) -> None:
        again = partial(replay, result.model.for_workers(), result.arms, Luck(result.seed, run))

        def steps(executor: Executor | None) -> Steps:
            yield Step(1, present_replay(result.model, *run_once(again, executor), run))

        reveal(self._replay, shown=True)
        self._replay.ask(run, f"Run {run:,}, replayed", steps, "Running it again…")

    def _rank(self) -> None:
        exploration, source, runs = (
            self.exploration,
            self.exploration.source,
            self.exploration.work.runs,
        )
        original, pins = exploration.original, exploration.pins
        titles = [each.title(original, len(source.model.inputs)) for each in pins]
        offer(
            self._pinned, list(zip(titles, exploration.work.pins, strict=True)), self._pinned.value
        )
        designs = dict(zip([original.title(original), *titles], [original, *pins], strict=True))
        if not exploration.measures:
            self._ranking.say("The pinned designs", "They are ranked once the model has run.")
            return
        name, better = exploration.outcome, exploration.better(exploration.outcome)
        if better is None or len(designs) < 2:
            wish = f"Say above whether more or less {source.model.label(name)} is better."
            self._ranking.say(
                "The pinned designs", "Pin one more to rank them." if better else wish
            )
            return
        self.check_work(runs * len(designs))
        values = {title: each.values for title, each in designs.items()}

        def present(ranking: Ranking) -> Presentation:
            order = list(ranking.levels)
            shown = present_ranking(ranking, lambda place: exploration.load(designs[order[place]]))
            written = {title: recipes.literals(source, each) for title, each in values.items()}
            options = {"measure": name, "better": better, "runs": ranking.count}
            return replace(shown, recipe=recipes.analysis(source, "rank", written, **options))

        def steps(executor: Executor | None) -> Steps:
            measure = replace(source.model.measure(name), better=better)
            ranked = rankings(source.model, values, name, measure, runs, 0, executor)
            return refining(ranked, runs, present)

        inputs = source, [each.stored for each in designs.values()], runs, name, better
        self._ranking.ask(inputs, "The pinned designs", steps)
