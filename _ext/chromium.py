"""Finding and starting Chromium, for the PDF and the tests."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser

NAMES = ("chromium", "chromium-browser", "google-chrome")
# With these on, opening a page takes three times as long. The first three draw the browser's own
# toolbar, which nobody sees, and the others start a new process or frame for each page.
SLOW = "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
SLOW += "BackForwardCache,RenderDocument,SpareRendererForSitePerProcess"
# Our list replaces Playwright's, so it repeats those of theirs that go online or upset a script.
UNWANTED = "AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
UNWANTED += "OptimizationHints,PreconnectToSearch,DestroyProfileOnBrowserClose,PaintHolding"


@contextmanager
def chromium() -> Iterator[Browser]:
    """The browser that $CHROMIUM names, or else one on PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    with sync_playwright() as playwright:
        switches = ["--disable-gpu", f"--disable-features={SLOW},{UNWANTED}"]
        browser = playwright.chromium.launch(executable_path=path, args=switches)
        yield browser
        browser.close()
