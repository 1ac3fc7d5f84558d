"""The page in a packaged Firefox, which Playwright cannot drive, by the WebDriver BiDi protocol."""

import json
import re
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

pytestmark = pytest.mark.browser

WAIT = """(async () => {{
    for (const end = Date.now() + 30000; Date.now() < end; await new Promise((go) => setTimeout(go, 50))) {{
        const found = document.querySelector("[data-job]:not([hidden]) {}");
        if (found?.outerHTML.includes("{}")) return found.{};
    }}
    throw new Error("not found");
}})()"""


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, count()
        self.ask("session.new", capabilities={})
        self.context = self.ask("browsingContext.getTree")["contexts"][0]["context"]

    def ask(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def find(self, selector, having="", then="textContent"):
        code = WAIT.format(selector, having, then)
        done = self.ask(
            "script.evaluate", expression=code, target={"context": self.context}, awaitPromise=True
        )
        assert done["type"] == "success", (selector, done)
        return done["result"].get("value", done["result"])


@pytest.fixture(scope="module")
def tab(program, tmp_path_factory):
    words = [program("firefox-esr", "firefox"), "--headless", "--remote-debugging-port", "0"]
    with subprocess.Popen(
        [*words, "--profile", tmp_path_factory.mktemp("firefox")], stderr=subprocess.PIPE, text=True
    ) as firefox:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in firefox.stderr)))[0]
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.kill()


@pytest.mark.parametrize("job", ["bettors", "card", "exotics", "backtest", "bet", "slate"])
def test_each_example_is_answered_drawn_and_kept_through_a_reload(tab, url, job):
    tab.ask("browsingContext.navigate", context=tab.context, url=f"{url}#{job}", wait="complete")
    tab.find(f"[action$={job}] ~ .output [data-action=example]", then="click()")
    answer = tab.find(".answer")
    tab.find(".plot svg .role-mark path")
    tab.ask("browsingContext.reload", context=tab.context, wait="complete")
    assert tab.find(".answer") == answer
