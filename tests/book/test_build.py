"""The build command and its guard, tried on tiny books that use the real _config.yml."""

import html
import json
import re
import shutil
import sys

import pytest

from fwdcourse.questions.released import HELD_BACK
from tests.book.conftest import ROOT, run_build

pytestmark = pytest.mark.xdist_group("book")

SECRET = "Student 017 wrote this"
PRIVATE = (
    "solutions/01/01.ipynb",
    "solutions/01/notes.md",
    "submitted/017/work.txt",
    "feedback/017/marks.html",
    "reports/01/chart.svg",
    "unzipped-from-canvas/017.txt",
    "chapters/.drafts/answers.txt",
    "gradebook.db",
)


def notebook_page(*cells, front_matter=""):
    fenced = "".join(f"```{{code-cell}}\n{cell}\n```\n" for cell in cells)
    return f"---\nfile_format: mystnb\n{front_matter}---\n# A page\n{fenced}"


def write_book(folder, pages, others=()):
    """A book of these pages, beside private files and a site from an earlier build."""
    shutil.copy(ROOT / "_config.yml", folder)
    shutil.copytree(ROOT / "_static", folder / "_static")
    chapters = [{"file": f"chapters/{name}"} for name in pages]
    texts = {
        "_toc.yml": json.dumps({"format": "jb-book", "root": "README", "chapters": chapters}),
        "README.md": "# A tiny book",
        "_build/html/searchindex.js": "",
        "_build/html/stale.html": "",
        **{f"chapters/{name}.md": text for name, text in pages.items()},
        **dict.fromkeys(PRIVATE, SECRET),
        **dict(others),
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder / "_build/html"


def files_holding(site, texts):
    """The files of a site that show any of the texts, whatever markup runs through them."""

    def shown(path):
        content = path.read_text("utf-8", errors="replace")
        return html.unescape(re.sub("<[^>]*>", "", content)) if path.suffix == ".html" else content

    pattern = re.compile("|".join(map(re.escape, texts)))
    return [path for path in site.rglob("*") if path.is_file() and pattern.search(shown(path))]


def test_a_sound_book_replaces_the_old_site_and_publishes_nothing_private(tmp_path):
    log = tmp_path / "order.txt"
    note = "import pathlib\npathlib.Path({!r}).open('a').write({!r});"
    pages = {
        "a-timed": notebook_page(note.format(str(log), "timed "), front_matter="timed: true\n"),
        "c": notebook_page("import matplotlib\nassert not hasattr(matplotlib, 'left_behind')"),
        "b": notebook_page(
            f":tags: [remove-cell]\nhidden = {SECRET!r}",
            ":mystnb: {output_stderr: show}\nimport warnings\nwarnings.warn('expected')",
            "import sys\nprint(sys.prefix)",
            note.format(str(log), "other "),
            "import matplotlib\nmatplotlib.left_behind = True",
        )
        + "After a semicolon, {eval}`6 * 7` is still shown.",
        "recap": "# Recap\n\n{download}`Download <../exercises/01/01.ipynb>`, or open yours.\n",
    }
    site = write_book(tmp_path, pages)

    result = run_build(tmp_path)

    assert result.returncode == 0, result.stderr
    assert not (site / "stale.html").exists()
    assert files_holding(site, [SECRET]) == []
    for text in (sys.prefix, "UserWarning: expected", "After a semicolon, 42 is"):
        assert site / "chapters/b.html" in files_holding(site, [text])
    assert log.read_text().split() == ["other", "timed"]
    recap = (site / "chapters/recap.html").read_text("utf-8")  # Its assignment is not released.
    assert f'<p class="held-back 01">{HELD_BACK}</p>' in recap and "open yours" not in recap


def test_every_way_to_a_private_file_stops_the_build(tmp_path):
    ways = {
        "download": "{download}`../solutions/01/01.ipynb`",
        "link": "[work](../submitted/017/work.txt)",
        "include": "```{include} ../solutions/01/notes.md\n```",
        "listing": "```{literalinclude} ../unzipped-from-canvas/017.txt\n```",
        "raw": "```{raw} html\n:file: ../feedback/017/marks.html\n```",
        "image": "![chart](../reports/01/chart.svg)",
        "hidden": "{download}`.drafts/answers.txt`",
        "symlink": "{download}`innocent.txt`",
        "copy": "{download}`../exercises/01/01.ipynb`",
    }
    pages = {name: f"# {name}\n\n{way}\n" for name, way in ways.items()}
    site = write_book(tmp_path, pages, {"exercises/01/01.ipynb": "### BEGIN SOLUTION"})
    (tmp_path / "chapters/innocent.txt").symlink_to(tmp_path / "gradebook.db")

    result = run_build(tmp_path)

    assert result.returncode == 1
    refused = re.findall(r"^chapters/(\w+) (?:uses|offers) ", result.stderr, re.MULTILINE)
    assert sorted(refused) == sorted(ways)
    assert sorted(path.name for path in site.iterdir()) == ["searchindex.js", "stale.html"]


def test_failing_cells_and_warnings_fail_the_build_and_are_all_reported(tmp_path):
    pages = {
        "a-first": "(twice)=\n# First",
        "z-last": "(twice)=\n# Last",
        "error": notebook_page("1 / 0"),
        "hidden-last": notebook_page("x = 1", ":tags: [remove-cell]\nassert x == 2, f'x is {x}'")
        + "Words after the last cell.",
        "noisy": notebook_page("import sys\nprint('oops', file=sys.stderr)"),
        "plain": "# Plain\n\n![](../_static/logo.svg)\n\n```{interactive} nonesuch\nWords.\n```",
    }
    site = write_book(tmp_path, pages)

    result = run_build(tmp_path)

    assert result.returncode == 1
    for message in (
        "ZeroDivisionError",
        "x is 1",
        "stderr was found",
        "no alt text",
        "'nonesuch'",
        "duplicate label twice",
    ):
        assert message in result.stderr
    assert (site / "stale.html").exists()


def test_a_draft_runs_only_the_chosen_page_and_leaves_the_site_alone(tmp_path):
    pages = {"chosen": notebook_page("6 * 7"), "other": notebook_page("1 / 0") + "{eval}`x`"}
    site = write_book(tmp_path, pages)

    result = run_build(tmp_path, "--only", "chapters/chosen.md")

    assert result.returncode == 0, result.stderr
    assert ">42" in (tmp_path / "_build/draft/chapters/chosen.html").read_text("utf-8")
    assert (site / "stale.html").exists()


def test_a_folder_that_is_not_a_site_is_never_replaced(tmp_path):
    write_book(tmp_path, {})
    result = run_build(tmp_path, "--output", "submitted")
    assert result.returncode == 2
    assert "not a built site" in result.stderr
    assert (tmp_path / "submitted/017/work.txt").read_text() == SECRET


def test_the_real_site_holds_no_hidden_test_or_private_folder(site):
    notebooks = [path.read_text("utf-8") for path in ROOT.glob("solutions/*/*.ipynb")]
    seeds = {seed for text in notebooks for seed in re.findall(r"seed=\d{4,}", text)}
    assert seeds
    assert files_holding(site, seeds) == []
    assert files_holding(site / "_downloads", ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS"]) == []
    folders = {path.name for path in site.iterdir() if path.is_dir()}
    assert folders <= {"_browser", "_downloads", "_images", "_static", "chapters", "docs"}
