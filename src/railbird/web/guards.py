"""Who may talk to the server, and what a browser may do with its answers."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any other name that leads here is another site's, pointed at this machine to get round the browser's rules.
HOSTS = ("127.0.0.1", "localhost")

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class OwnPageOnly:
    """Refuse requests that another site's page has made, and put the security headers on every answer."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        if scope["type"] == "http" and not _from_own_page(Headers(scope=scope)):
            app = PlainTextResponse("Railbird answers only its own page.", status_code=403)
        await app(scope, receive, send_with_headers)


def _from_own_page(headers: Headers) -> bool:
    # A browser names the origin of every POST. A program on this machine, such as curl, names none.
    return headers.get("origin") in (None, f"http://{headers.get('host')}")
