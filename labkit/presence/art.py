"""Build the pet's sprite sheet from its text sources. ``make art`` runs this."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageColor

from labkit.core.errors import InputError, quote, suggest
from labkit.core.units import divide_up
from labkit.presence.sheets import own_sheet_path

COLUMNS = 16
_LAYER = re.compile(r"(?P<name>\w+)(?P<mirrored>~)?(?:@(?P<x>-?\d+),(?P<y>-?\d+))?")


@dataclass(frozen=True, slots=True)
class Part:
    x: int
    y: int
    rows: list[str]


class Drawing:
    """``parts.txt`` holds pixels, and ``animations.toml`` lays them over each other."""

    def __init__(self, folder: Path) -> None:
        plan = tomllib.loads((folder / "animations.toml").read_text(encoding="utf-8"))
        self.width, self.height = plan["size"]
        self.animations: dict[str, list[str]] = plan["animations"]
        self._groups: dict[str, str] = plan["groups"]
        self._palette = {key: ImageColor.getcolor(c, "RGBA") for key, c in plan["palette"].items()}
        self._parts: dict[str, Part] = {}
        text = re.sub(r"(?m)^#.*\n", "", (folder / "parts.txt").read_text(encoding="utf-8"))
        for block in re.split(r"\n\s*\n", text.strip()):
            heading, *rows = block.splitlines()
            name, x, y = heading.split()
            if unknown := set("".join(rows)) - {".", *self._palette}:
                raise InputError(f"parts.txt, {name}", f"{quote(min(unknown))} is not a colour.")
            self._parts[name] = Part(int(x), int(y), rows)

    def frame(self, layers: list[str]) -> tuple[Image.Image, dict[str, int]]:
        """Return a frame's picture and the rectangle of the pet's screen within it."""
        picture = Image.new("RGBA", (self.width, self.height))
        screen = dict.fromkeys("xywh", 0)
        for name, part in self._placed(layers, 0, 0):
            for y, row in enumerate(part.rows, part.y):
                for x, key in enumerate(row, part.x):
                    if key != "." and 0 <= x < self.width and 0 <= y < self.height:
                        picture.putpixel((x, y), self._palette[key])
            if name == "screen":
                screen = {"x": part.x, "y": part.y, "w": len(part.rows[0]), "h": len(part.rows)}
        return picture, screen

    def _placed(self, layers: list[str], right: int, down: int) -> list[tuple[str, Part]]:
        placed = []
        for layer in layers:
            match = _LAYER.fullmatch(layer)
            if not match or match["name"] not in {*self._groups, *self._parts}:
                hint = suggest(layer, [*self._groups, *self._parts])
                raise InputError("animations.toml", f"there is no part {quote(layer)}. {hint}")
            name, x, y = match["name"], right + int(match["x"] or 0), down + int(match["y"] or 0)
            if name in self._groups:
                placed += self._placed(self._groups[name].split(), x, y)
                continue
            part = self._parts[name]
            if match["mirrored"]:
                width = max(map(len, part.rows))
                rows = [row.ljust(width, ".")[::-1] for row in part.rows]
                part = Part(self.width - part.x - width, part.y, rows)
            placed.append((name, Part(part.x + x, part.y + y, part.rows)))
        return placed


def build(folder: Path) -> tuple[Image.Image, dict[str, object]]:
    drawing = Drawing(folder)
    size = {"w": drawing.width, "h": drawing.height}
    rows = divide_up(sum(map(len, drawing.animations.values())), COLUMNS)
    sheet = Image.new("RGBA", (COLUMNS * drawing.width, rows * drawing.height))
    frames, tags, keys = list[object](), list[object](), list[dict[str, object]]()
    for name, lines in drawing.animations.items():
        span = {"from": len(frames), "to": len(frames) + len(lines) - 1}
        tags.append({"name": name, **span, "direction": "forward"})
        for step, line in enumerate(lines):
            duration, *layers = line.split()
            picture, screen = drawing.frame(layers)
            row, column = divmod(len(frames), COLUMNS)
            place = {"x": column * drawing.width, "y": row * drawing.height}
            sheet.paste(picture, (place["x"], place["y"]))
            if not keys or keys[-1]["bounds"] != screen:
                keys.append({"frame": len(frames), "bounds": screen})
            frames.append(
                {
                    "filename": f"{name} {step}",
                    "frame": place | size,
                    "rotated": False,
                    "trimmed": False,
                    "spriteSourceSize": {"x": 0, "y": 0} | size,
                    "sourceSize": size,
                    "duration": int(duration),
                }
            )
    meta = {
        "version": "1",
        "image": "sheet.png",
        "format": "RGBA8888",
        "size": {"w": sheet.width, "h": sheet.height},
        "scale": "1",
        "frameTags": tags,
        "slices": [{"name": "screen", "keys": keys}],
    }
    return sheet, {"frames": frames, "meta": meta}


if __name__ == "__main__":
    target = own_sheet_path()
    built, data = build(target.parent)
    built.save(target.with_suffix(".png"), optimize=True)
    one_to_a_line = re.sub(r' ?(?=\{"(filename|name|frame)": ["\d])', "\n", json.dumps(data))
    target.write_text(f"{one_to_a_line}\n")
