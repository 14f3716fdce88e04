"""Encode a whole setup as text that fits in a link, and decode it again."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from labkit.core.errors import LabError
from labkit.core.fields import RulesVersion
from labkit.evening.definitions.content import Content
from labkit.evening.definitions.service import Service
from labkit.evening.definitions.setup import Setup
from labkit.evening.files.saves import AffordableSetup, add_rules
from labkit.evening.rules.version import RULES
from labkit.importing.documents import MEGABYTE, decode, parse_json
from labkit.storage.saves import Saved

# About 2,400 residents. Servers never see a URL fragment, but people must be able to share it.
MAX_LINK_LENGTH = 64_000
SOURCE = "The link"


class Linked(Saved):
    FORMAT = "labkit.evening.link"
    UPGRADES = (add_rules,)

    rules: RulesVersion
    setup: AffordableSetup
    prototype: Service | None = None


def link_for(setup: Setup, prototype: Service | None) -> str:
    """Encode a setup. A shipped scenario is only named, and the shipped residents are left out."""
    content = Content.shipped()
    linked = Linked(rules=RULES.version, setup=setup, prototype=prototype)
    data: dict[str, Any] = {"version": Linked.format_version(), **linked.model_dump(mode="json")}
    named = (key for key, each in content.scenarios.items() if each == setup.scenario)
    data["setup"]["scenario"] = next(named, data["setup"]["scenario"])
    if setup.roster == content.roster:
        del data["setup"]["roster"]
    unpacked = json.dumps(data, separators=(",", ":")).encode()
    text = urlsafe_b64encode(zlib.compress(unpacked, 9)).decode().rstrip("=")
    if len(text) > MAX_LINK_LENGTH or len(unpacked) >= MEGABYTE:
        raise LabError("This is too much for a link. Share the residents' file and a pack instead.")
    return text


def read_link(text: str) -> Linked:
    """Decode an address with ``#design=`` or the older ``?design=``, or just the part after it."""
    token = text.strip().rpartition("design=")[2].partition("&")[0]
    damaged = LabError("The link is damaged or cut short. Copy the whole of it again.")
    unpacker = zlib.decompressobj()
    try:
        unpacked = unpacker.decompress(urlsafe_b64decode(token[:MAX_LINK_LENGTH] + "==="), MEGABYTE)
    except (ValueError, zlib.error):
        raise damaged from None
    data: Any = parse_json(decode(unpacked, SOURCE), SOURCE) if unpacker.eof else None
    if not isinstance(data, dict):
        raise damaged
    if isinstance(setup := data.get("setup"), dict):
        content = Content.shipped()
        setup.setdefault("roster", content.roster)
        if isinstance(setup.get("scenario"), str):
            setup["scenario"] = content.scenario(setup["scenario"])
    return Linked.from_any_version(data, source=SOURCE)
