"""The built book and a browser. Playwright is imported only by the tests that run."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from browser import fetch
from tests.book.chromium import DESKTOP, PHONE, chromium, pages_of, watch

ROOT = Path(__file__).parents[2]


def pytest_configure(config):
    # pytest-xdist declares this too, but `pytest -m gpu` must work without it.
    config.addinivalue_line("markers", "xdist_group(name): run these tests in one worker")


def run_build(book, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "_ext.build", *map(str, arguments)],
        cwd=book,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )


@pytest.fixture(scope="session")
def pyodide():
    """The folder that holds Pyodide, which `make test` has already fetched."""
    fetch.main()
    if not fetch.is_fetched():
        pytest.skip("needs npm")
    return fetch.PYODIDE


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole book, freshly built, unless $BOOK_SITE names a build to test instead."""
    if existing := os.environ.get("BOOK_SITE"):
        return Path(existing).resolve()
    output = tmp_path_factory.mktemp("book") / "html"
    result = run_build(ROOT, "--output", output)
    assert result.returncode == 0, result.stderr
    return output


# Playwright holds an event loop, which must be gone before other tests start kernels.
@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def idle_tabs(browser):
    """By their options. Opening a tab takes longer than loading a page in it."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, site, idle_tabs):
    """Opens a page from file://, with no network. The test fails if the page reports an error."""
    opened = []

    def open_page(name, phone=False, **options):
        idle = idle_tabs[phone, *options.items()]
        if not idle:
            page = browser.new_page(**(PHONE if phone else DESKTOP), offline=True, **options)
            idle.append((page, watch(page)))
        page, problems = idle.pop()
        opened.append((idle, page, problems))
        page.goto(f"{site.as_uri()}/{name}")
        return page

    yield open_page
    found = []
    for idle, page, problems in opened:
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.emulate_media(media="null")
        found += problems
        problems.clear()
        idle.append((page, problems))
    assert found == []


@pytest.fixture(scope="session")
def page_with(site):
    """Gives the first page whose HTML holds a text."""
    sources = {name: (site / name).read_text("utf-8") for name in pages_of(site)}

    def find(text):
        names = [name for name, source in sources.items() if text in source]
        assert names, f"No page holds {text}"
        return names[0]

    return find


@pytest.fixture
def figure(visit, page_with):
    """Opens the page of an interactive figure, and gives the figure's element."""

    def open_figure(name, **options):
        element = visit(page_with(f"<fwd-{name} "), **options).locator(f"fwd-{name}").first
        element.scroll_into_view_if_needed()
        return element

    return open_figure


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect
