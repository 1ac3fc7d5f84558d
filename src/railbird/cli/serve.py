"""`railbird serve`."""

import sys
import webbrowser
from threading import Thread
from typing import Annotated

from cyclopts import Parameter

from railbird.cli.waiting import stop_waiting


def serve(*, port: int = 8642, no_browser: Annotated[bool, Parameter(negative=())] = False) -> None:
    """Open a page on this computer for ranking bettors, rating a card and sizing stakes.

    Example: railbird serve

    Parameters
    ----------
    port
        The port to listen on, or 0 for any that is free.
    no_browser
        Print the address without opening it.
    """
    from railbird.web.server import address, listen, server

    with listen(port) as listener:
        stop_waiting()
        print(f"Railbird is at {address(listener)} (Ctrl-C stops it)", file=sys.stderr)
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
        server().run([listener])
