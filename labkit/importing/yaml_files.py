"""YAML as plain values, within the same limits as JSON and TOML, and without aliases."""

from pathlib import Path

import yaml

from labkit.core.errors import InputError
from labkit.importing.documents import MAX_NESTING, decode, read_bytes, too_deep


def read_yaml(path: Path) -> object:
    source = str(path)
    text, depth = decode(read_bytes(path), source), 0
    try:
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent):
                raise InputError(source, f"uses the alias *{event.anchor}. Write the value out.")
            if depth > MAX_NESTING:
                raise too_deep(source)
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(source, f"is not valid YAML ({' '.join(str(error).split())}).") from error


def with_blocks(path: Path, blocks: dict[str, object]) -> str:
    """Return a valid file's text with these top-level blocks replaced and the others kept."""
    text = decode(read_bytes(path), str(path)) if path.exists() else ""
    root, lines = yaml.compose(text, yaml.SafeLoader), text.splitlines()
    if isinstance(root, yaml.MappingNode) and not root.flow_style and not root.start_mark.column:
        ends = [*(key.start_mark.line for key, _ in root.value[1:]), len(lines)]
        for (key, _), end in reversed(list(zip(root.value, ends, strict=True))):
            if key.value in blocks:
                del lines[key.start_mark.line : end]
        lines = [line for line in lines if line.rstrip() != "..."]
    elif root:
        lines, blocks = [], (yaml.safe_load(text) or {}) | blocks
    ours = yaml.dump(blocks, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return "\n".join([*lines, ours])


class _Dumper(yaml.SafeDumper):
    """A dumper that writes each list, such as a position, on one line."""


_Dumper.add_representer(
    list, lambda dumper, each: dumper.represent_sequence("tag:yaml.org,2002:seq", each, True)
)
