"""The log-in by one of Panel's OAuth providers."""

from typing import Any

from panel.auth import AUTH_PROVIDERS
from tornado.web import RequestHandler

from labkit.app.sessions import Sessions
from labkit.core.shipped import shipped
from labkit.views.kit.controls import plain_page, tag
from labkit.views.kit.esm import bundle


def oauth_login(provider: str, sessions: Sessions) -> type[RequestHandler]:
    class OAuthLogin(AUTH_PROVIDERS[provider]):  # type: ignore[misc, valid-type]
        async def get(self) -> None:
            if _may_carry_a_link(self):
                script = bundle(shipped("widgets") / "oauth.js")
                self.write(plain_page("Logging in", f'<script type="module">{script}</script>'))
            else:
                await super().get()

        async def get_authenticated_user(self, *args: Any, **kwargs: Any) -> str | None:  # noqa: ANN401
            name: str | None = await super().get_authenticated_user(*args, **kwargs)
            if name:
                sessions.log_in(self, name)
            return name

    return OAuthLogin


def _may_carry_a_link(handler: RequestHandler) -> bool:
    """Might the URL hold a design link? OAuth would lose it, or overflow its state cookie."""
    page = handler.get_argument("next", "").partition("?")[0]
    is_a_browser = "text/html" in handler.request.headers.get("Accept", "")
    return is_a_browser and page.endswith("/evening") and not handler.get_argument("kept", "")


def goodbye_page(notice: str) -> str:
    """The log-out page. It does not redirect, or the provider would log the person in again."""
    advice = (
        "The account that you logged in with may still be open in this browser, and would let "
        "the next person in as you. On a shared computer, log out of that too."
    )
    return plain_page(
        "Logged out of labkit",
        f'<form action="./" class="lab-login">{tag("h1", "Goodbye")}'
        f'<div role="alert">{tag("p", notice, "lab-warning")}</div>{tag("p", advice)}'
        '<button class="jupyter-button lab-primary">Log in again</button></form>',
    )
