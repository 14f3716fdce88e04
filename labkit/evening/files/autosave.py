"""The game's autosaves, and the notice that tells the player what happened to them."""

from labkit.evening.files.saves import SavedGame
from labkit.evening.rules.version import RULES
from labkit.storage.autosave import Autosaves
from labkit.storage.home import Home


class GameSaves(Autosaves[SavedGame]):
    stored: SavedGame  # the game as it was last opened or written

    def __init__(self, home: Home) -> None:
        super().__init__(home.folder / "evening", "evening", SavedGame)
        self.notice: str | None = None
        self.previous: int | None = None  # the save from before the change in the notice

    def notify(self, notice: str) -> None:
        self.notice = notice

    def dismiss_notice(self) -> None:
        self.notice = self.previous = None

    def opened(self, saved: SavedGame) -> None:
        notices = (self.notice, RULES.notice("This evening", saved.rules))
        self.stored, self.notice = saved, " ".join(filter(None, notices)) or None

    def store(self, game: SavedGame) -> None:
        """Write the game only if it has changed, so that merely looking writes nothing."""
        if game != self.stored:
            game = game.replace(rules=RULES.version)
            self.notice = self.write(game) or self.notice
            self.stored = game

    def branch(self, old: SavedGame, new: SavedGame, notice: str) -> SavedGame:
        """Save ``old``, then put ``new`` in a new save. A notice lets the player go back."""
        self.store(old)
        if notice and self.number is None:
            self.start_anew(self.stored)
        previous, new = self.number, new.replace(rules=RULES.version)
        self.start_anew(new)
        self.notice, self.previous = notice, previous if notice else None
        return new
