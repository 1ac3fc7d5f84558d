"""The server's socket and its life."""

import errno
import socket

import uvicorn

from railbird.errors import bad_option
from railbird.web.app import app

LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """A socket that only this machine can reach. Port 0 takes any that is free."""
    if not 0 <= port <= 65535:
        raise bad_option("port", port, "must be from 1 to 65535, or 0 for any free port.")
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        fault = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise bad_option("port", port, f"{fault}.", "Choose another, or 0 for any that is free.") from None
    # Otherwise each answer's body waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


def server() -> uvicorn.Server:
    """A server that logs no request, and that stops without waiting for a long job."""
    config = uvicorn.Config(
        app, log_level="critical", lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=0
    )
    return uvicorn.Server(config)
