"""What programs may rely on. Lines can be added to the snapshot, but never changed or removed."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

from labkit.cli import app

MODULES = [
    "labkit",
    "labkit.evening",
    "labkit.experiments",
    "labkit.views.evening",
    "labkit.views.workshop",
    "labkit.workshop",
    "labkit.tools",
    "labkit.views.yard",
    "labkit.presence",
    "labkit.views.pet",
    "labkit.balance",
    "labkit.promises",
    "labkit.views.balance",
    "labkit.views.start",
]
PAGES = {
    "labkit.balance": "balance.md",
    "labkit.promises": "balance.md",
    "labkit.views.balance": "balance.md",
    "labkit.experiments": "experiments.md",
    "labkit.workshop": "tinkerer.md",
    "labkit.tools": "tools.md",
    "labkit.presence": "pet.md",
    "labkit.views.pet": "pet.md",
}
SNAPSHOT = Path(__file__).with_name("public_surface.txt")


def parameters(name, function):
    yield name
    for each in inspect.signature(function).parameters.values():
        if each.name != "self" and not each.name.startswith("_"):
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"{name}({each.name}{default}) {each.kind.description}"


def members(name, kind, documented):
    yield name
    if issubclass(kind, BaseModel):
        yield from (f"{name}.{field}" for field in kind.model_fields)
    elif name.endswith((".Trial", ".Home", ".Model", ".Measure", ".Observation", ".Luck")):
        yield from parameters(f"{name}.__init__", kind.__init__)
    for member, value in vars(kind).items():
        if member in documented and isinstance(value, property):
            yield f"{name}.{member}"
        elif member in documented and callable(getattr(kind, member)):
            yield from parameters(f"{name}.{member}", getattr(kind, member))


def commands(name, command):
    for parameter in command.params:
        yield f"{name} {'/'.join(parameter.opts)}"
    for key, subcommand in getattr(command, "commands", {}).items():
        yield f"{name} {key}"
        yield from commands(f"{name} {key}", subcommand)


def surface():
    for module in map(import_module, MODULES):
        page = SNAPSHOT.parents[1] / "docs" / PAGES.get(module.__name__, "reference.md")
        documented = set(re.findall(r"[`.](\w+)", page.read_text())) - {"measure"}
        for key in module.__all__:
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            is_class = inspect.isclass(value)
            yield from members(name, value, documented) if is_class else parameters(name, value)
    yield from commands("$ labkit", typer.main.get_command(app))


def test_the_public_surface_is_the_pinned_one():
    assert sorted(surface()) == SNAPSHOT.read_text().splitlines()
