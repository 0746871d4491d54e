"""Put a chapter's pencil problems into its recap page, just before the assignment."""

import json
import re
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from fwdcourse.practice import CHAPTERS, Kind, Problem
from fwdcourse.practice.problem import ROUNDING

logger = logging.getLogger(__name__)

VERSIONS = 30  # of each kind, all of which travel in the page
SECTION = """\
## Practice

These problems need only a pencil and paper, and nobody is marking them.
If one of them catches you out, read the working, and then try it again with new numbers.

"""
# A letter that has a colour in the book, with its subscript or superscript.
COLOURED = re.compile(r"(?<![\\A-Za-z])([WwbZzAa])(?![A-Za-z])([_^]\{[^{}]*\})?")
COLOURS = {"w": "cW", "b": "cb", "z": "cz", "a": "ca"}


def as_html(text: str) -> str:
    def marked_up(found: re.Match[str]) -> str:
        if found[1] == "`":
            return f'<code class="literal">{found[2]}</code>'
        tex = COLOURED.sub(
            lambda letter: rf"\{COLOURS[letter[1].lower()]}{{{letter[0]}}}", found[2]
        )
        return rf'<span class="math">\({tex}\)</span>'

    text = re.sub(r"[\d-]+(?= network)", r'<span class="widths">\g<0></span>', escape(text, False))
    text = re.sub(r"\$\.(?=\s|$)", ".$", text)  # Or a full stop may have a line to itself.
    return re.sub(r"([`$])(.+?)\1", marked_up, text)


def for_page(problem: Problem) -> dict[str, Any]:
    return problem._asdict() | {
        "question": "".join(f"<p>{as_html(text)}</p>" for text in problem.question),
        "working": "".join(f"<p>{as_html(text)}</p>" for text in problem.working),
        "mistakes": [(value, as_html(message)) for value, message in problem.mistakes],
    }


def element(kind: Kind) -> str:
    """The first problem and its working, which need no script, and the data for the others."""
    problems = [for_page(problem) for problem in islice(kind.problems(seed=0), VERSIONS)]
    data = json.dumps({"rounding": ROUNDING, "problems": problems}, separators=(",", ":"))
    data = data.replace("</", r"<\/")
    return (
        f'<fwd-practice data-kind="{kind.name}"><script type="application/json">{data}</script>'
        f'<div class="question">{problems[0]["question"]}</div>'
        f'<div class="working">{problems[0]["working"]}</div></fwd-practice>'
    )


def add_practice(app: Sphinx, docname: str, source: list[str]) -> None:
    page = Path(docname)
    if page.name != "recap" or page.parent.name not in CHAPTERS:
        return
    assignment = re.search(r"^(\(.+\)=\n+)?## Assignment", source[0], re.M)
    if not assignment:
        logger.warning("The practice needs an Assignment heading to go before.", location=docname)
        return
    problems = "".join(
        f":::{{admonition}} {kind.title}\n:class: practice\n\n"
        f"```{{raw}} html\n{element(kind)}\n```\n\n"
        f"To go over this again, see {{numref}}`section %s <sec-{kind.section}>`.\n:::\n\n"
        for kind in CHAPTERS[page.parent.name]
    )
    start = assignment.start()
    source[0] = source[0][:start] + SECTION + problems + source[0][start:]


def publish_web_files(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(Path(__file__).parent / "web")]


def load_where_used(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if "<fwd-practice " in context.get("body", ""):
        app.add_css_file("practice.css", priority=900)
        for script in ("answers.js", "practice.js"):
            app.add_js_file(script, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", add_practice)
    app.connect("config-inited", publish_web_files)
    app.connect("html-page-context", load_where_used)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
