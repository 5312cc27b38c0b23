"""The part of `risknb demo` that runs in Voilà's server."""

from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.identity import PasswordIdentityProvider
from tornado.web import RequestHandler


class XsrfIdentityProvider(PasswordIdentityProvider):
    """Jupyter's usual login, which also gives the browser its XSRF cookie.

    A page that closes asks Voilà to stop its kernel, and must quote that cookie. Voilà sets it
    only on its login form, which a visitor with the token in the address never sees.
    """

    async def get_user(self, handler: RequestHandler) -> Any:
        """The user who made a request, if any."""
        # Tornado sets the cookie when the token is first read, for which it must know the user.
        handler.current_user = await ensure_async(super().get_user(handler))
        handler.xsrf_token  # noqa: B018
        return handler.current_user
