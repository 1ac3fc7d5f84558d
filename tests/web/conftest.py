from threading import Thread

import pytest

from railbird.web.server import address, listen, server


@pytest.fixture(scope="session")
def url():
    """The address of the real server, running on a thread."""
    with listen(0) as listener:
        running = server()
        thread = Thread(target=running.run, args=[[listener]])
        thread.start()
        yield address(listener)
        running.should_exit = True
        thread.join()
