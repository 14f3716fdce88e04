"""The live status of a person's programs: what runs, what has failed, and what needs an answer."""

from labkit.presence.program import add_source, ask, emote, move, say, set_quiet_hours
from labkit.presence.protocol import Activity
from labkit.presence.sources import Source

__all__ = ["Activity", "Source", "add_source", "ask", "emote", "move", "say", "set_quiet_hours"]
