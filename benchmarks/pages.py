"""How long each page of the built book takes to load, and how much it loads.

    python -m benchmarks.pages [SITE]

Every page opens from file:// in a fresh browser profile, so nothing is cached. A page is ready
when its maths, fonts, images and interactive figures are all drawn.
"""

import argparse
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser

from tests.book.chromium import DESKTOP, chromium, pages_of

READY = """async () => {
    await document.fonts.ready;
    await new Promise(requestAnimationFrame);
    return performance.now();
}"""


class Load(NamedTuple):
    milliseconds: float
    sizes: dict[str, int]  # the bytes of every file that the page loaded


def load(browser: Browser, path: Path) -> Load:
    page = browser.new_page(**DESKTOP)
    urls: set[str] = set()
    page.on("request", lambda request: urls.add(request.url))
    page.goto(path.as_uri())
    milliseconds = page.evaluate(READY)
    page.close()
    files = (url2pathname(urlsplit(url).path) for url in urls if url.startswith("file:"))
    return Load(milliseconds, {name: Path(name).stat().st_size for name in files})


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the loading of every page of the book.")
    parser.add_argument("site", nargs="?", type=Path, default=Path("_build/html"))
    parser.add_argument("--repeats", type=int, default=3, help="each page's best time is kept")
    args = parser.parse_args()
    site = args.site.resolve()
    if not pages_of(site):
        parser.error(f"{site} holds no pages. Build them with: python -m _ext.build")

    with chromium() as browser:
        print(f"Chromium {browser.version}")
        loads = {
            name: min(
                (load(browser, site / name) for _ in range(args.repeats)),
                key=lambda result: result.milliseconds,
            )
            for name in pages_of(site)
        }
    first, *others = (result.sizes for result in loads.values())
    shared = {name: size for name, size in first.items() if all(name in sizes for sizes in others)}

    print(f"{'ms':>6} {'own kB':>7}  page")
    for name, result in sorted(loads.items(), key=lambda item: -item[1].milliseconds):
        own = sum(result.sizes.values()) - sum(shared.values())
        print(f"{result.milliseconds:6.0f} {own / 1e3:7.0f}  {name}")
    whole = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
    print(f"Median of {len(loads)} pages: {median(r.milliseconds for r in loads.values()):.0f} ms")
    print(f"Loaded by every page, then cached: {sum(shared.values()) / 1e3:,.0f} kB, uncompressed")
    print(f"The whole site: {whole / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
