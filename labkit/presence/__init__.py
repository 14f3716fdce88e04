"""The lab's one present tense: what is running, what has failed, and what waits for you."""

from labkit.presence.program import add_source, ask, emote, move, say, set_quiet_hours
from labkit.presence.protocol import Activity
from labkit.presence.sources import Source

__all__ = ["Activity", "Source", "add_source", "ask", "emote", "move", "say", "set_quiet_hours"]
