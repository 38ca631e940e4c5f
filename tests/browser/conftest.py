"""Opens reports in the system's Chromium. Run it with `./run test --all`."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.python.conftest import demo, shared_data, tussock  # noqa: F401


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need chromium on the path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Opens a file, and at the end requires that it asked for nothing else and upset nothing."""
    page = browser.new_page(offline=True)
    opened, requested, complaints = [], [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def visit(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert (requested, complaints) == (opened, [])


@pytest.fixture
def report(tussock, open_page, tmp_path):  # noqa: F811
    """Evaluates, and gives the open page and what --json printed."""

    def evaluate(*arguments):
        scores = json.loads(tussock("evaluate", *arguments, "--json", "--report", "report.html").stdout)
        return open_page(tmp_path / "report.html"), scores

    return evaluate
