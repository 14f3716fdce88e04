"""One room with two inhabitants: a tinkerer who works at his own pace, and his familiar."""

from labkit.workshop.definitions.content import Content
from labkit.workshop.workshop import Workshop

__all__ = ["Content", "Workshop"]
