"""The version of a model's rules, which is stored with anything that will be replayed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rules:
    """``changes`` says in one sentence what each version after the first does differently."""

    owner: str
    changes: tuple[str, ...] = ()

    @property
    def version(self) -> int:
        return len(self.changes) + 1

    def notice(self, what: str, version: int) -> str | None:
        """Return a warning if ``what`` was made under a different version of the rules."""
        if version == self.version:
            return None
        since = self.changes[version - 1 :] or ["Upgrade labkit to get the same results."]
        return (
            f"{what} was made under version {version} of {self.owner} rules, and this is version "
            f"{self.version}, so its results may now differ. {' '.join(since)}"
        )
