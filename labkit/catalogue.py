"""Names for models, each loaded only when a plan or a promise asks for it."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labkit.core.dotted import flattened, nested
from labkit.core.errors import LabError, quote, suggest
from labkit.experiments.model import Model, as_model, describe_failure
from labkit.experiments.subject import Subject
from labkit.experiments.sweeps.plan import Plan
from labkit.importing.files import PathLike
from labkit.storage.home import Home

if TYPE_CHECKING:
    from labkit.workshop import Content

Params = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Setting:
    """What a model may draw on. Without a ``folder``, as in the app, no file or module is named."""

    folder: Path | None
    home: Home | None = None
    content: "Content | PathLike | None" = None


def _evening(params: Params, _measure: str | None, setting: Setting) -> Subject:
    from labkit.evening.definitions.content import Content
    from labkit.evening.files.plans import base_of
    from labkit.evening.model import COST, OUTCOME, evening_model

    content = Content.load(setting.home) if setting.home else Content.shipped()
    base = base_of(params, setting.folder, content)
    return Subject(evening_model(content), base, OUTCOME, COST)


def _on_the_bench(name: str, params: Params, measure: str | None, setting: Setting) -> Subject:
    """With a ``measure``, only the experiment that gives it is played."""
    from labkit.balance.case import experiment_for, model_of
    from labkit.workshop.definitions.content import content_of

    module = import_module(f"labkit.balance.{name}")
    case, experiments = module.CASE, module.EXPERIMENTS
    base = case(content=content_of(setting.content)).varied(dict(flattened(params)))
    if measure is None:
        return Subject(model_of(case, *experiments), base, read=case.read)
    one = experiment_for(measure, experiments)
    return Subject(model_of(case, one), base, read=case.read, tell=one.tell)


ON_THE_BENCH = ("tinkerer", "familiar", "tools")
BUILT_IN: dict[str, Callable[[Params, str | None, Setting], Subject]] = {
    "evening": _evening,
    **{name: partial(_on_the_bench, name) for name in ON_THE_BENCH},
}


def subject_named(name: str, params: Params, measure: str | None, setting: Setting) -> Subject:
    if name in BUILT_IN:
        return BUILT_IN[name](params, measure, setting)
    model = _imported(name, setting.folder)
    return Subject(model, model.checked(params))


def subject_of(plan: Plan, setting: Setting) -> Subject:
    params = plan.params
    if plan.model not in BUILT_IN and not params:
        # With neither params nor a class, the first design says what the fields are.
        has_class = _imported(plan.model, setting.folder).parameters
        params = params if has_class else nested(plan.designs()[0])
    return subject_named(plan.model, params, None, setting)


def _imported(named: str, folder: Path | None) -> Model:
    module, colon, name = named.partition(":")
    if not colon:
        own = " Your own is module:function." * (folder is not None)
        raise LabError(f"There is no model {quote(named)}. {suggest(named, BUILT_IN)}{own}")
    if folder is None:
        raise LabError(f"{quote(named)} is not imported here. Check it with `labkit balance`.")
    sys.path += [p for each in (folder, Path.cwd()) if (p := str(each.resolve())) not in sys.path]
    try:
        contents = vars(import_module(module))
    except (Exception, SystemExit) as error:
        raise LabError(f"Could not import {quote(module)}: {describe_failure(error)}.") from error
    if name not in contents:
        public = [each for each in contents if not each.startswith("_")]
        raise LabError(f"{module} has no {quote(name)}. {suggest(name, public)}")
    return as_model(contents[name])
