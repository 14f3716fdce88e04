"""What programs may rely on is the list in ``public_surface.txt``, and nothing else.

A module's names and the commands are listed in full. Of a class, only the listed members count.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

from labkit.cli import app

SNAPSHOT = Path(__file__).with_name("public_surface.txt")
RELEASED = Path(__file__).with_name("fixtures") / "public-surface-1.txt"
MODULES = [
    "labkit",
    *(
        f"labkit.{each}"
        for each in (
            "balance",
            "evening",
            "experiments",
            "presence",
            "promises",
            "tools",
            "town",
            "workshop",
        )
    ),
    *(
        f"labkit.views.{each}"
        for each in ("balance", "evening", "pet", "start", "town", "workshop", "yard")
    ),
]


def parameters(name, function):
    yield name
    for each in inspect.signature(function).parameters.values():
        if each.name != "self":
            default = "" if each.default is each.empty else f"={each.default!r}"
            default = re.sub(" at 0x[0-9a-fA-F]+", "", default)
            yield f"{name}({each.name}{default}) {each.kind.description}"


def members(name, kind, listed):
    yield name
    fields = kind.model_fields if issubclass(kind, BaseModel) else {}
    yield from (f"{name}.{field}" for field in fields)
    for line in (each for each in listed if re.fullmatch(rf"{name}\.\w+", each)):
        if (member := line.rpartition(".")[2]) not in fields:
            is_field = member in getattr(kind, "__dataclass_fields__", ())
            value = getattr(kind, member, None) if is_field else getattr(kind, member)
            yield from parameters(line, value) if callable(value) else [line]


def commands(name, command):
    for parameter in command.params:
        yield f"{name} {'/'.join(parameter.opts)}"
    for key, subcommand in getattr(command, "commands", {}).items():
        yield f"{name} {key}"
        yield from commands(f"{name} {key}", subcommand)


def surface():
    listed = SNAPSHOT.read_text().splitlines()
    for module in map(import_module, MODULES):
        for key in module.__all__:
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            is_class = inspect.isclass(value)
            yield from members(name, value, listed) if is_class else parameters(name, value)
    yield from commands("$ labkit", typer.main.get_command(app))


def test_the_public_surface_is_the_listed_one():
    assert sorted(surface()) == SNAPSHOT.read_text().splitlines()


def test_nothing_that_was_released_has_gone_though_an_argument_may_have_gained_a_default():
    now = set(surface())
    now |= {re.sub(r"=.*\) ", ") ", line) for line in now}
    assert [line for line in RELEASED.read_text().splitlines() if line not in now] == []
