"""Names for models, each loaded only when a plan asks for it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from labkit.core.errors import LabError, quote, suggest
from labkit.core.home import Home
from labkit.experiments.model import Model, as_model, describe_failure
from labkit.experiments.parameters import nested
from labkit.experiments.plan import Plan


@dataclass(frozen=True, slots=True)
class Subject:
    """A model, its original arm, and the measures that a sweep weighs by default."""

    model: Model
    base: object
    outcome: str | None = None
    cost: str | None = None


def _evening(plan: Plan, folder: Path, home: Home) -> Subject:
    from labkit.evening.content import Content
    from labkit.evening.experiment import COST, OUTCOME, evening_model
    from labkit.evening.files.plans import base_of

    content = Content.load(home)
    return Subject(evening_model(content), base_of(plan.params, folder, content), OUTCOME, COST)


BUILT_IN: dict[str, Callable[[Plan, Path, Home], Subject]] = {"evening": _evening}


def subject_of(plan: Plan, folder: Path, home: Home) -> Subject:
    """This may import a user's module, so only the command line may call it, never the app."""
    if plan.model in BUILT_IN:
        return BUILT_IN[plan.model](plan, folder, home)
    module, colon, name = plan.model.partition(":")
    if not colon:
        hint = suggest(plan.model, BUILT_IN)
        raise LabError(
            f"There is no model {quote(plan.model)}. {hint} Your own is module:function."
        )
    sys.path += [str(each.resolve()) for each in (folder, Path.cwd())]
    try:
        contents = vars(import_module(module))
    except Exception as error:
        raise LabError(f"Could not import {quote(module)}: {describe_failure(error)}.") from error
    if name not in contents:
        public = [each for each in contents if not each.startswith("_")]
        raise LabError(f"{module} has no {quote(name)}. {suggest(name, public)}")
    model = as_model(contents[name])
    # With neither params nor a class, the first design says what the fields are.
    params = plan.params if plan.params or model.parameters else nested(plan.designs()[0])
    return Subject(model, model.checked(params))
