import re
import signal
import subprocess
import sys

import httpx
import pytest

from railbird.web.server import listen


def test_it_listens_on_loopback_and_a_busy_port_gets_a_message(command):
    with listen(0) as taken:
        host, port = taken.getsockname()
        run = command("serve", "--port", port, "--no-browser")
    assert (host, run.status) == ("127.0.0.1", 1)
    assert f"port {port} is in use. Choose another" in run.err


def test_a_port_out_of_range_gets_a_message(command):
    assert "from 1 to 65535" in command("serve", "--port", 70000).err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_it_quietly():
    words = [sys.executable, "-m", "railbird", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http\S+", server.stderr.readline())[0]
            assert "Who is really good?" in httpx.get(url, trust_env=False, timeout=30).text
            server.send_signal(signal.SIGINT)
            assert (server.wait(30), server.stderr.read()) == (130, "")
        finally:
            server.kill()
