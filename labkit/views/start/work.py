"""Download all of one's work, or restore it."""

from labkit import backup
from labkit.evening.files.saves import SavedGame
from labkit.importing.files import File, PathLike
from labkit.storage.home import Home
from labkit.storage.saves import Saved
from labkit.views.evening.allowance import check_resident_limit
from labkit.views.kit.controls import Box, box, section
from labkit.views.kit.frame import download_all, reported_in
from labkit.views.kit.host import Host
from labkit.views.kit.remarks import Remarks
from labkit.views.kit.transfer import Upload


class WorkCard(Box):
    def __init__(self, host: Host, home: Home, content: PathLike | None) -> None:
        self._content = content
        self._host, self._home, self._remarks = host, home, Remarks()
        action = reported_in(host, self._remarks)
        upload = Upload(
            "Restore my work",
            action,
            self._restore,
            accept=".zip",
            max_bytes=backup.MAX_BYTES,
        )
        notebooks = "" if host.is_shared else ", and the notebooks as last saved"
        note = (
            "Everything is saved as you go. One file holds your saves, packs and "
            f"content{notebooks}. Restoring keeps what is here as a backup."
        )
        buttons = box("lab-row lab-wrap", download_all(home, content, action), upload)
        super().__init__(
            "lab-card", *section("Your work", buttons, self._remarks, note=note).children
        )

    def _check(self, saved: Saved) -> None:
        if isinstance(saved, SavedGame):
            for each in (saved.setup, saved.draft or saved.setup):
                check_resident_limit(each.roster, self._host)

    def _restore(self, file: File) -> None:
        lines = backup.restore(
            self._home,
            file,
            self._content,
            with_notebooks=not self._host.is_shared,
            check=self._check,
        )
        self._remarks.say(*lines)
