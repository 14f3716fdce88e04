"""A tool's card: what it is, each stat with its modifiers, and how long it will last."""

from labkit.core.units import format_number
from labkit.tools.definitions.kinds import Stat, Task
from labkit.tools.rules import forecast
from labkit.tools.rules.state import POINT, Tool, YardState
from labkit.tools.rules.stats import Figure, figures_of
from labkit.views.kit.controls import meter, tag, wrap


def _explained(each: Figure) -> str:
    reasons = "".join(f" × {factor:.2f} {source}" for source, factor in each.factors)
    cells = [tag("td", each.stat.title()), wrap("td", [tag("b", f"{each.value:.3g}")])]
    return wrap(
        "tr",
        [
            *cells,
            tag(
                "td",
                f"{format_number(each.base)}{reasons}" if reasons else "as it comes",
                "lab-reasons",
            ),
        ],
    )


def card(yard: YardState, tool: Tool, picked: Task) -> str:
    """A tool's card, for the picked task if the tool suits it, or else the first task that does."""
    kind, tasks = yard.kind_of(tool), yard.content.tasks.values()
    task = picked if picked.action in kind.modes else None
    task = task or next((t for t in tasks if t.action == tool.mode and not t.hidden), None)
    figures = figures_of(yard, tool, task.action if task else tool.mode, task)
    rows = (
        _explained(each) for stat, each in figures.items() if each.base or stat is not Stat.HARM
    )
    facts = [f"{kind.type.title()} tool", kind.category, f"tier {yard.tier_of(tool)}"]
    facts += [f"level {tool.level}"] * (tool.level > 1) + [f"{kind.hands} people"] * (
        kind.hands > 1
    )
    facts += [f"{len(tool.gems)} of {kind.sockets} sockets"] * bool(kind.sockets)
    facts += ["improvised"] * kind.improvised + ["living"] * bool(kind.grows)
    state = (
        f"{tool.durability / POINT:.1f} of {tool.maximum / POINT:.0f}"
        if tool.durability
        else "Broken"
    )
    outlook = f"At {task.name}: {forecast.forecast(yard, tool, task)}" if task else ""
    owners = [f"It has belonged to {', '.join(tool.former_owners)}."] * bool(tool.former_owners)
    story = (tag("p", line) for line in (*filter(None, [kind.legend]), *owners, *tool.history))
    return "".join(
        [
            wrap("div", [tag("h3", yard.name_of(tool)), tag("span", state)], "lab-spread"),
            meter(tool.condition),
            tag("p", " · ".join(facts), "lab-faint"),
            tag("p", outlook),
            wrap("table", rows),
            wrap("details", [tag("summary", "Its history"), *story], "lab-faint"),
        ]
    )
