"""Search the yard's stored tools, and list them as a data frame."""

import polars as pl

from labkit.tools.rules.state import POINT, Tool, YardState

_TEXTS = dict.fromkeys(["id", "name", "kind", "type", "category", "material", "mode"], pl.String)
_NUMBERS = {"durability": pl.Float64, "maximum": pl.Float64, "level": pl.Int64, "uses": pl.Int64}


def search(yard: YardState, text: str) -> list[Tool]:
    """Find the tools that match every word, by name, kind, material, actions, gems and so on."""
    words = str(text).casefold().split()

    def about(tool: Tool) -> str:
        kind = yard.kind_of(tool)
        parts = [yard.name_of(tool), tool.id, kind.name, kind.type, kind.category, *kind.modes]
        parts += filter(None, [tool.material, tool.enchantment, tool.trait, *tool.gems])
        return " ".join(parts + ["broken"] * (not tool.durability)).casefold()

    return [tool for tool in yard.tools.values() if all(word in about(tool) for word in words)]


def storage_frame(yard: YardState, text: str) -> pl.DataFrame:
    rows = [
        (
            *(tool.id, yard.name_of(tool), tool.kind, kind.type, kind.category, tool.material),
            *(tool.mode, tool.durability / POINT, tool.maximum / POINT, tool.level, tool.uses),
        )
        for tool in search(yard, text)
        for kind in [yard.kind_of(tool)]
    ]
    return pl.DataFrame(rows, schema={**_TEXTS, **_NUMBERS}, orient="row")
