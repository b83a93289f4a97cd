import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import explanet
from tests.report.cases import shop

# Only so that a broken test ends.
PATIENCE_MILLISECONDS = 90_000


@pytest.fixture(scope="session")
def result():
    return explanet.explain(shop(), target="delay")


# Not for the session: while Playwright runs, its event loop keeps other tests from starting one.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not installed. On Debian: apt-get install chromium")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails on a console error, or a request to any other place."""
    problems, contexts = [], []

    def visit(address, width=1300, refusals=(), **settings):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **settings))
        page, home = contexts[-1].new_page(), address.partition("#")[0]

        def check_request(route):
            if route.request.url.startswith(home):
                route.continue_()
            else:
                problems.append(f"Requested {route.request.url}")
                route.abort()

        def check_message(message):
            # The browser logs each refusal by the service, also one that the test is after.
            is_wanted = any(f"status of {status}" in message.text for status in refusals)
            if message.type in ("error", "warning") and not is_wanted:
                problems.append(message.text)

        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.route("**/*", check_request)
        page.on("console", check_message)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def open_report(visit, tmp_path):
    def open_report(result, **settings):
        result.report(tmp_path / "report.html")
        page = visit((tmp_path / "report.html").as_uri(), **settings)
        page.locator(".explorer").wait_for()
        return page

    return open_report
