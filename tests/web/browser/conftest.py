import re

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=20_000)


# Playwright keeps an event loop running, which other tests must not find.
@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, url):
    """A tab whose test fails on any console error or warning, and on any request to another place."""
    faults = []

    def logged(message):
        # The browser logs a refused input or a lost server, which is the page working as it should.
        if message.type in ("error", "warning") and not re.search("status of 422|net::ERR_", message.text):
            faults.append(message.text)

    def requested(request):
        if not request.url.startswith((url, "file:", "blob:", "data:")):
            faults.append(request.url)

    with browser.new_context() as context:
        context.on("console", logged)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", requested)
        yield context.new_page()
    assert not faults


@pytest.fixture
def drawn():
    """Wait until a result's charts, of which there must be this many, have drawn their data."""

    def check(root, count):
        marks = "svg .role-mark:is(.mark-symbol, .mark-line, .mark-rect) path"
        expect(root.locator(".plot")).to_have_count(count)
        expect(root.locator(f".plot:has({marks})")).to_have_count(count)

    return check


@pytest.fixture
def open_job(page, url):
    def opened(name):
        page.goto(f"{url}#{name}")
        return page.locator(f"[data-job={name}]")

    return opened
