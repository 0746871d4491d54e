"""Build the book in the current folder: python -m _ext.build

The site is made from nothing in a temporary folder, and replaces the old one only if no cell
failed and Sphinx gave no warning.
"""

import argparse
import gc
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sphinx.util.console import color_terminal, nocolor
from sphinx_external_toc.parsing import parse_toc_yaml

# Sphinx forks its workers, which only Linux does safely. Each one runs a kernel with its own BLAS.
JOBS = min(os.cpu_count() or 1, 4) if sys.platform == "linux" else 1


def draft_settings(book: Path, chosen: list[Path]) -> dict[str, Any]:
    """Settings that run only the pages that are, or lie under, the chosen paths."""
    pages = [(book / name).with_suffix(".md") for name in parse_toc_yaml(book / "_toc.yml")]
    skipped = [page for page in pages if not any(page.is_relative_to(path) for path in chosen)]
    return {
        "nb_execution_excludepatterns": [page.as_posix() for page in skipped],
        # A page that has not run has no known language, and no figures to refer to.
        "suppress_warnings": ["myst-nb.lexer", "ref.numref", "ref.ref"],
    }


def build(book: Path, output: Path, only: list[Path]) -> bool:
    """Build into `output`, and say whether all was well. A draft is kept even with warnings."""
    # jsonschema does without this package, which takes over a second to import.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from jupyter_book.sphinx import build_sphinx  # type: ignore[import-untyped]

    settings = {
        "latex_individualpages": False,
        # A failed cell is then a warning with its traceback, and one build lists every failure.
        "nb_execution_raise_on_error": False,
        **(draft_settings(book, only) if only else {}),
    }
    with TemporaryDirectory() as scratch:
        site = Path(scratch, "html")
        status = build_sphinx(
            book,
            site,
            path_config=book / "_config.yml",
            noconfig=True,
            confoverrides=settings,
            force_all=True,
            warningiserror=True,
            keep_going=True,
            quiet=True,
            jobs=JOBS,
        )
        if status == 0 or (only and not isinstance(status, BaseException)):
            if output.exists():
                shutil.rmtree(output)
            shutil.copytree(site, output)
            print(f"Open {(output / 'index.html').as_uri()}")
    return bool(status == 0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m _ext.build", description="Build the book.")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="default: _build/html, or _build/draft"
    )
    parser.add_argument(
        "--only",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="make a draft: run only these pages, or folders of pages",
    )
    args = parser.parse_args()
    output = (args.output or Path("_build", "draft" if args.only else "html")).resolve()
    is_free = not output.exists() or (output.is_dir() and not any(output.iterdir()))
    if not is_free and not (output / "searchindex.js").exists():
        parser.error(f"{output} is not a built site, so it will not be replaced.")
    for path in args.only:
        if not path.exists():
            parser.error(f"{path} does not exist.")
    if not color_terminal():
        nocolor()
    gc.set_threshold(200_000)  # By default, much of Sphinx's time goes on looking for garbage.
    print("Running the pages and building the book...", flush=True)
    if not build(Path.cwd(), output, [path.resolve() for path in args.only]):
        sys.exit("The build failed: see the messages above.")


if __name__ == "__main__":
    main()
