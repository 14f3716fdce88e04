"""Panel's log-in for a group: by password, on a page of the lab's own, or by OAuth."""

import asyncio
import hmac
import os
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from panel.auth import AUTH_PROVIDERS, BasicAuthProvider, BasicLoginHandler, OAuthProvider
from panel.config import config

from labkit.app.accounts import SHORTEST_PASSWORD, Accounts
from labkit.core.errors import LabError, quote, suggest
from labkit.core.shipped import shipped
from labkit.views.controls import plain_page, tag

PASSWORD = "password"
OAUTH = [name for name in AUTH_PROVIDERS if name not in (PASSWORD, "pam")]
WRONG_PASSWORD_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Login:
    """``options`` are for Panel's server. ``notice`` is for whoever starts it."""

    options: dict[str, Any]
    notice: str


def _kept_secret(path: Path, make: Callable[[], str]) -> str:
    """Made once, for its owner only, so that a restart logs nobody out."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (path.exists() and path.read_text().strip()):
        path.touch(0o600)
        path.write_text(make())
    return path.read_text().strip()


def _sayable_password() -> str:
    letters = "abcdefghjkmnpqrstuvwxyz23456789"
    return "-".join("".join(secrets.choice(letters) for _ in range(4)) for _ in range(3))


def _form(target: str, name: str = "", shared: str = "", problem: str = "") -> str:
    fields = (
        ("Your name", f'name="username" autocomplete="username" value="{escape(name)}"'),
        ("The group’s password", f'name="password" autocomplete="off" value="{escape(shared)}"'),
        ("Your own password", 'name="own" type="password" autocomplete="current-password"'),
    )
    inputs = "".join(f"<label>{label}<input {how} required></label>" for label, how in fields)
    inputs += f'<input type="hidden" name="then" value="{escape(target)}">'
    note = f"New here? Make up your own password, of {SHORTEST_PASSWORD} characters or more."
    return plain_page(
        "Log in to labkit",
        f'<form method="post" action="login" class="lab-login">{tag("h1", "Welcome to the lab")}'
        f'<div role="alert">{tag("p", problem, "lab-warning")}</div>{inputs}'
        f"{tag('p', note, 'lab-faint')}"
        '<button class="jupyter-button lab-primary">Come in</button>'
        '<button class="jupyter-button" name="new" value="yes">I am new</button></form>',
    )


def _by_password(accounts: Accounts, logout_page: str) -> BasicAuthProvider:
    hashing = ThreadPoolExecutor(1)

    class Handler(BasicLoginHandler):
        def get(self) -> None:
            # Only a page of the lab may follow, and by a relative address, for the sake of proxies.
            wanted = self.get_argument("next", "").partition("?")
            target = f"./{wanted[0].rpartition('/')[2]}{wanted[1]}{wanted[2]}"
            self.write(_form(target))

        async def post(self) -> None:
            name, shared = (self.get_argument(each, "") for each in ("username", "password"))
            own, is_new = self.get_argument("own", "", strip=False), self.get_argument("new", "")
            given = (name, shared, own, bool(is_new))
            target = f"./{''.join(self.get_argument('then', '').split()).removeprefix('./')}"
            try:
                user = await asyncio.wrap_future(hashing.submit(accounts.admit, *given))
            except LabError as error:
                await asyncio.sleep(WRONG_PASSWORD_SECONDS)
                self.set_status(403)
                self.write(_form(target, name, shared, str(error)))
            else:
                self.set_current_user(user)
                self.redirect(target, status=303)

    class Provider(BasicAuthProvider):
        @property
        def login_handler(self) -> type[Handler]:
            return Handler

    return Provider(logout_template=logout_page)


def login_for(way: str, folder: Path) -> Login:
    """``way`` is "password" or one of Panel's OAuth providers."""
    if way != PASSWORD and way not in OAUTH:
        raise LabError(f"--group: there is no {quote(way)}. {suggest(way, [PASSWORD, *OAUTH])}")
    if way != PASSWORD and not (config.oauth_key and config.oauth_secret):
        raise LabError(f"Set PANEL_OAUTH_KEY and PANEL_OAUTH_SECRET, as {way} gave them to you.")
    secret = _kept_secret(folder / "cookie-secret", lambda: secrets.token_hex(32))
    goodbye = str(shipped("widgets") / "logout.html")
    if way == PASSWORD:
        chosen = os.environ.get("LABKIT_PASSWORD", "").strip()
        shared = chosen or _kept_secret(folder / "password", _sayable_password)
        provider = _by_password(Accounts(folder, shared), goodbye)
        # So that a new password logs everybody out.
        secret = hmac.new(secret.encode(), shared.encode(), "sha256").hexdigest()
        notice = f"The group’s password is {'in LABKIT_PASSWORD' if chosen else shared}"
    else:
        config.oauth_provider, notice = way, f"Visitors log in with {way}"  # type: ignore[misc]
        provider = OAuthProvider(logout_template=goodbye)
    options = {"auth_provider": provider, "cookie_secret": secret, "oauth_optional": False}
    return Login(options, notice)
