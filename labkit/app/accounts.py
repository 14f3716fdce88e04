"""Accounts in a group. The shared password admits a person; their own protects their name."""

import re
import secrets
import threading
import time
import unicodedata
from hashlib import scrypt
from hmac import compare_digest
from pathlib import Path

from labkit.app.visitors import folder_name
from labkit.core.errors import LabError, SaveError
from labkit.core.fields import Text
from labkit.storage.saves import Saved, SaveFile

SHORTEST_PASSWORD, MAX_NAME_LENGTH, MAX_ACCOUNTS = 6, 40, 1_000
MAX_TRIES, LOCKED_SECONDS = 5, 60


class SavedAccount(Saved):
    FORMAT = "labkit.account"

    name: Text
    salt: Text
    scrypt: Text


def _digest(password: str, salt: str) -> str:
    return scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=5).hex()


class Accounts:
    def __init__(self, folder: Path, shared_password: str) -> None:
        self._folder, self._shared = folder / "accounts", shared_password
        self._lock = threading.Lock()
        self._failures: dict[str, list[float]] = {}

    def is_shared(self, password: str) -> bool:
        """Check the shared password, ignoring case, spaces and hyphens, as people copy it."""
        typed, right = (re.sub(r"[\s-]", "", each).casefold() for each in (password, self._shared))
        return bool(typed) and compare_digest(typed.encode(), right.encode())

    def salt_of(self, name: str) -> str | None:
        """Return an account's salt, which changes if the name is reset and taken again."""
        try:
            return self._file(name).read().salt
        except SaveError:
            return None

    def admit(self, typed_name: str, own_password: str, *, is_new: bool) -> str:
        """Check or create an account, and return its normalised name."""
        name = " ".join(unicodedata.normalize("NFKC", typed_name).casefold().split())
        if not (name and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise LabError(f"Give a name of up to {MAX_NAME_LENGTH} letters.")
        file = self._file(name)
        with self._lock:
            try:
                if file.path.exists():
                    self._check(file.read(), own_password)
                elif is_new:
                    file.write(self._new(name, own_password))
                else:
                    raise LabError("Nobody here has that name. Check it, or choose “I am new”.")
            except SaveError as error:
                raise LabError("This name’s account cannot be read or saved here.") from error
        return name

    def _file(self, name: str) -> SaveFile[SavedAccount]:
        return SaveFile(self._folder / f"{folder_name(name)}.json", SavedAccount)

    def _new(self, name: str, password: str) -> SavedAccount:
        if len(password) < SHORTEST_PASSWORD or self.is_shared(password):
            raise LabError(
                f"Choose a password of your own: {SHORTEST_PASSWORD} characters or more, "
                "and not the group’s."
            )
        if len(list(self._folder.glob("*.json"))) >= MAX_ACCOUNTS:
            raise LabError(f"This group is full: it has {MAX_ACCOUNTS:,} names.")
        salt = secrets.token_hex(16)
        return SavedAccount(name=name, salt=salt, scrypt=_digest(password, salt))

    def _check(self, account: SavedAccount, password: str) -> None:
        since = time.monotonic() - LOCKED_SECONDS
        failures = [at for at in self._failures.pop(account.name, ()) if at > since]
        self._failures[account.name] = failures
        if len(failures) >= MAX_TRIES:
            raise LabError("That was too many tries for this name. Wait a minute.")
        if not compare_digest(_digest(password, account.salt), account.scrypt):
            failures.append(time.monotonic())
            raise LabError("That name is taken, and this is not its password.")
        del self._failures[account.name]
